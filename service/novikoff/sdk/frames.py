"""Tables as pandas has them. Nothing else needs pandas, so it is an extra."""

import io
from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


def require_pandas() -> None:
    if find_spec("pandas") is None:
        raise ModuleNotFoundError(
            "This gives a DataFrame, which needs pandas. Install it, or novikoff[pandas].",
            name="pandas",
        )


def of_items(items: list[dict[str, Any]]) -> "pandas.DataFrame":
    """A nested field becomes a column such as `validation.accuracy`."""
    require_pandas()
    import pandas

    frame = pandas.json_normalize(items)
    for name in {"created_at", "started_at", "finished_at"}.intersection(frame.columns):
        frame[name] = pandas.to_datetime(frame[name], format="ISO8601")
    return frame


def of_parquet(pieces: Iterable[bytes], rows: object = None) -> "pandas.DataFrame":
    """Read a file. If it is about the `rows` of a pandas frame, it gets their index and ids."""
    require_pandas()
    import pandas
    import pyarrow.parquet as pq

    frame = pq.ParquetFile(io.BytesIO(b"".join(pieces))).read().to_pandas()
    if isinstance(rows, pandas.DataFrame):
        frame.index = rows.index
        if frame.columns[1] != "label" and list(rows.columns).count(name := frame.columns[1]) == 1:
            frame[name] = rows[name].array  # In their own type, for a merge.
    return frame


def of_dataset_rows(dataset: dict[str, Any], rows: list[dict[str, Any]]) -> "pandas.DataFrame":
    require_pandas()
    import pandas

    features = pandas.DataFrame([row["features"] for row in rows], columns=dataset["feature_names"])
    others = pandas.DataFrame(rows)
    if names := {row["group"]: row["group_name"] for row in rows if "group_name" in row}:
        others["group"] = [names.get(row["group"], row["group"]) for row in rows]
    parts = [
        others.filter(["id"]),
        features.fillna(0) if dataset["sparse"] else features,
        pandas.DataFrame([row.get("optional", {}) for row in rows]),
        others.filter(["weight", "group", "label"]),
    ]
    return pandas.concat(parts, axis=1).rename_axis("row")
