"""A file that goes in parts must give what it gives whole, so most tests send it both ways."""

import gzip
import io
import secrets
import subprocess
import sys
import threading
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import novikoff
from novikoff.cli import main
from novikoff.sdk import connection
from novikoff.sdk.parts import cutting, uploading
from tests.support.breaking import breaking_proxy
from tests.support.service import environment, eventually

pytestmark = pytest.mark.one_database

PART_BYTES, ROWS = 40_000, 6000


def table(**more):
    random = np.random.default_rng(0)
    size, colour = random.normal(size=ROWS).round(4), random.choice(["red", "blue"], ROWS)
    label = np.where(size + random.normal(size=ROWS) > 0, "yes", "no")
    return pd.DataFrame(
        {"size": size, "age": random.integers(90, size=ROWS), "colour": colour}
        | more
        | {"label": label}
    )


def late(early, later, start=ROWS - 40):
    return np.array(
        [*np.resize(early, start).tolist(), *np.resize(later, ROWS - start).tolist()], object
    )


def csv(frame, **how):
    return frame.to_csv(**{"index": False} | how).encode()


def parquet(frame):
    return frame.to_parquet(row_group_size=2500)


NOTES = [f'note {n % 7}, with\r\n"quotes",\n1,2,3,yes\nand more' for n in range(ROWS)]
LATE = table().assign(colour=late(["red", "blue"], ["amber", ""]), age=late([1, 5, 9], [None, 3]))
LATE["label"] = late(table()["label"], ["maybe", ""])


def rarely(usual, cells):
    """Give a column that has these cells at their rows."""
    column = np.resize(np.array(usual, object), ROWS)
    column[list(cells)] = list(cells.values())
    return column


DAYS, WHOLE = ["01/02/2024", "03/04/2024"], ["7", "950", "12"]


LATER_DAYS = ["01/25/2024"] + [f"{day}/0{month}/2024" for day in range(13, 19) for month in (1, 2)]
GREYS = dict.fromkeys(range(3222, 3227), "grey")


def of_whole_numbers(cells, delimiter):
    return csv(table(cost=rarely(WHOLE, cells)).drop(columns="size"), sep=delimiter)


def with_totals(caption, summary):
    rows = table()
    size, age = rows[["size", "age"]].agg(summary)
    return csv(rows.iloc[:, [2, 0, 1, 3]]) + f"{caption},{size},{age},yes\n".encode()


NUMBERS = table().assign(colour=table()["size"] * 2, label=[0, 1] * 3000)
FILES = {
    "totals": (with_totals("Total", "sum") + b"\nSource: our own books\n", {}),
    "means": (with_totals("Average", "mean"), {}),
    "totals beside gaps": (
        csv(
            pd.DataFrame(
                {"town": "a", "n": [2, -999, 4] * 2000, "label": ["y", "n"] * 3000}
            ).assign(note="x" * 20)
        )
        + b"Total,12000,y,\n",
        {"missing_values": "-999", "label_column": "label"},
    ),
    "a total that is none": (with_totals("Total", "max"), {}),
    "totals without a word": (csv(NUMBERS) + csv(NUMBERS.sum().to_frame().T, header=False), {}),
    "a total among numbers": (csv(table()) + b"Total,,,yes\n", {}),
    "one date that settles": (csv(table(day=rarely(DAYS, {3222: "25/01/2024"}))), {}),
    "dates in two orders": (
        csv(table(day=rarely(DAYS, {2222: "25/01/2024", 4722: "01/25/2024"}))),
        {},
    ),
    "a few dates in the other order": (
        csv(table(day=rarely(DAYS, dict(zip(range(70, ROWS, 85), LATER_DAYS, strict=False))))),
        {},
    ),
    "categories that outgrow the sample": (
        csv(table(town=[f"town{n}" if n % 5 == 0 else "capital" for n in range(ROWS)])),
        {},
    ),
    "a frequent spelling in one place": (
        csv(
            table().assign(colour=rarely(["red", "blue"], dict.fromkeys(range(3215, 3240), "Red")))
        ),
        {},
    ),
    "a stray spelling of a rare word": (
        csv(table().assign(colour=rarely(["red", "blue"], GREYS | {5222: "GREY"}))),
        {},
    ),
    "a stray spelling": (csv(table().assign(colour=rarely(["red", "blue"], {3222: "Red"}))), {}),
    "ids that outgrow the sample": (
        csv(table(store_id=rarely([4, 9], {3215 + n: 100 + n for n in range(20)}))),
        {},
    ),
    "parts without weight": (csv(table(w=late([0], [2], 5000))), {"weight_column": "w"}),
    "a comma that settles later": (of_whole_numbers({2222: "1,500", 5222: "2,25"}, ";"), {}),
    "a point that groups": (of_whole_numbers({2222: "1.500", 5222: "2,25"}, "\t"), {}),
    "a point that is taken for a mark": (
        of_whole_numbers({2222: "1.500", 2223: "1200", 5222: "2,25"}, "\t"),
        {},
    ),
    "a number and then words": (
        csv(table(rare=rarely([None], {2222: 3} | dict.fromkeys(range(5301, 5306), "u")))),
        {},
    ),
    "quoted newlines": (csv(table(note=NOTES)), {}),
    "a mark and returns": (b"\xef\xbb\xbf" + csv(table(), lineterminator="\r\n"), {}),
    "lone returns": (csv(table(), lineterminator="\r")[:-1], {}),
    "utf-16": (
        csv(table(city=["Zürich", "上海"] * 3000)).decode().encode("utf-16"),
        {"encoding": "utf-16"},
    ),
    "gzip": (gzip.compress(csv(table())), {}),
    "titles and a note": (b"Sales report\n\n" + csv(table()) + b"\nSource: our own books\n", {}),
    "a header in a comment": (b"# " + csv(table()), {}),
    "no header": (csv(table(), header=False), {}),
    "sorted by label": (csv(table().sort_values("label")), {}),
    "late values": (csv(LATE), {}),
    "late values, dropped": (csv(LATE), {"missing": "drop"}),
    "half without labels": (csv(table().assign(label=late([""], ["a", "b"], 3000))), {}),
    "one late value": (csv(table(rare=late([None], [7] + [None] * 9, ROWS - 10))), {}),
    "numbers only at first": (csv(table(kind=late([1, 2, 3], ["a", "b", "c"], 2000))), {}),
    "dates that settle late": (
        csv(table(day=late(["01/02/2024", "03/04/2024"], ["25/04/2024"]))),
        {},
    ),
    "a counter": (csv(table(row=range(ROWS)), index=True), {}),
    "a counter only at first": (csv(table(step=np.arange(ROWS) % 2500)), {}),
    "ids that repeat late": (csv(table(user_id=[f"U{n % 3000}" for n in range(ROWS)])), {}),
    "decimal commas": (
        csv(table(cost=late(["1.200", "950"], ["2,5", "1.300"], 4000)), sep=";", decimal=","),
        {},
    ),
    "options": (
        csv(table(note=NOTES, w=2.5)),
        {"text": "note", "weight_column": "w", "categorical": "age"},
    ),
    "parquet": (
        parquet(LATE.astype({"colour": "category", "age": float}).assign(id=range(ROWS))),
        {},
    ),
}


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(connection, "PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(cutting, "_BLOCK_BYTES", 7001)
    monkeypatch.setattr(cutting, "_HEAD_BYTES", 50_000)
    return tmp_path / "novikoff"


@pytest.fixture
def in_parts(server):
    with novikoff.Client(server.url, part_bytes=PART_BYTES) as client:
        yield client


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / f"{secrets.token_hex(4)}.csv").write_bytes(csv(table()))
    return path


def names_like(client, path):
    return [name for name in client.datasets(limit=100).get("name", ()) if path.name in str(name)]


def content(client, dataset):
    rows = client.connection.items(f"{dataset.path}/rows", "rows", None)
    same = ("feature_names", "categories", "text", "optional_columns", "labels", "has_groups")
    decided = ("label_index", "header", "decimal", "drop", "missing_cells", "encoding")
    about = {name: dataset[name] for name in same}
    return about | {name: dataset["detected"].get(name) for name in decided}, rows


def test_parts_keep_the_name_of_every_group(in_parts):
    names = [f"{n // 4:09}" for n in range(6000)]
    lines = "".join(f"{name},{n % 7}.5,{n % 2}\n" for n, name in enumerate(names))
    joined = in_parts.upload(io.BytesIO(f"patient_id,dose,label\n{lines}".encode()))
    assert joined["changes"]["appended_rows"] > 0
    assert in_parts.rows(joined)["group"].tolist() == names


@pytest.mark.parametrize(("file", "options"), FILES.values(), ids=FILES)
def test_parts_give_the_dataset_that_one_upload_gives(client, in_parts, file, options):
    whole, joined = (one.upload(io.BytesIO(file), **options) for one in (client, in_parts))
    assert joined["changes"]["appended_rows"] > 0
    assert content(client, joined) == content(client, whole)
    assert sorted(joined["warnings"]) == sorted(whole["warnings"])


def test_parts_are_read_like_the_dataset_that_the_caller_names(client, in_parts):
    earlier = client.upload(table().assign(colour=["Amber", "red"] * 3000), categorical="age")
    whole, joined = (
        one.upload(io.BytesIO(csv(LATE)), like=earlier["id"]) for one in (client, in_parts)
    )
    assert joined["categories"]["colour"] == ["Amber", "blue", "red"]
    assert content(client, joined) == content(client, whole)


@pytest.mark.parametrize(
    ("cells", "style"),
    [({5222: "01/25/2024"}, "mdy"), ({2222: "25/01/2024", 5222: "01/25/2024"}, "dmy")],
)
def test_all_parts_have_one_order_of_day_and_month_with_a_like(client, in_parts, cells, style):
    earlier = client.upload(table(day=rarely(DAYS, {7: "25/01/2024"})))
    file = csv(table(day=rarely(DAYS, cells)))
    whole, joined = (one.upload(io.BytesIO(file), like=earlier["id"]) for one in (client, in_parts))
    assert any("read as mdy" in one for one in joined["warnings"]) == (style == "mdy")
    assert content(client, joined) == content(client, whole)
    assert joined["warnings"] == whole["warnings"]


def test_words_at_the_top_make_no_categories_of_a_column_of_numbers(client, in_parts):
    kinds = rarely([1, 2, 3], {row: ["low", "high"][row % 2] for row in range(1500)})
    for one in (client, in_parts):
        with pytest.raises(ValueError, match='Line 2, column "kind" is "low", which is not a'):
            one.upload(io.BytesIO(csv(table(kind=kinds))))


def test_a_frequent_spelling_of_a_label_is_not_merged_unasked(client, in_parts):
    labels = rarely(["yes", "no"], dict.fromkeys(range(3215, 3240), "Yes"))
    for one in (client, in_parts):
        with pytest.raises(ValueError, match=r'labels "yes" and "Yes" .* merge_labels=true'):
            one.upload(io.BytesIO(csv(table().assign(label=labels))))
    labels = late(["yes", "no"], ["Yes"], 2000)
    joined = in_parts.upload(io.BytesIO(csv(table().assign(label=labels))), merge_labels=True)
    assert [one["label"] for one in joined["labels"]] == ["Yes", "no"]


@pytest.mark.parametrize("counts", ["{", '{"x": {}}', '{"0": {"a": 0}}', '{"0": {"\\u0000": 1}}'])
def test_file_counts_must_be_counts(client, counts):
    with pytest.raises(ValueError, match="file_counts"):
        client.upload(io.BytesIO(b"x,y\n1,a\n2,b\n"), line_numbers="1:1", file_counts=counts)


def with_line(number, text, file=None):
    lines = (file or csv(table())).split(b"\n")
    return b"\n".join([*lines[: number - 1], text, *lines[number:]])


FAULTS = {
    "a mark that nothing settles": (of_whole_numbers({2222: "1,500"}, ";"), {}),
    "a word": (with_line(5990, b"many,1,red,no"), {}),
    "too few cells": (with_line(4321, b"1,no"), {}),
    "a byte": (with_line(5000, b"1,1,r\xe9d,no"), {}),
    "a byte of another charset": (with_line(5000, b"1,1,r\x81d,no"), {"encoding": "cp1252"}),
    "a gap": (parquet(table().assign(age=late([1.5, 2], [None], ROWS - 1))), {"missing": "reject"}),
    "a cut gzip": (gzip.compress(csv(table()))[:-500], {}),
}


@pytest.mark.parametrize(("file", "options"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_as_in_the_whole_file_and_leaves_nothing(
    client, in_parts, path, journals, file, options
):
    path.write_bytes(file)
    faults = []
    for one in (client, in_parts):
        with pytest.raises(ValueError, match=r"^(Line|Row) \d{4}|gzip") as raised:
            one.upload(path, **options)
        faults.append((str(raised.value), raised.value.problem.get("line")))
    assert faults[0] == faults[1]
    assert not names_like(client, path)
    assert not list(journals.glob("*"))


def test_a_label_without_weight_in_any_part_is_refused(client, in_parts, path):
    rows = table()
    path.write_bytes(csv(rows.assign(w=(rows["label"] == "yes") * 2)))
    with pytest.raises(ValueError, match='Every row with the label "no" has the weight 0'):
        in_parts.upload(path, weight_column="w")
    assert not names_like(client, path)


def test_the_joined_dataset_has_the_spellings_of_all_parts_and_no_word_of_the_sample(in_parts):
    rows = table().assign(
        colour=rarely(["red", "blue"], {3222: "Red", 5222: "Blue"}),
        label=rarely(["yes", "no", "no"], {3223: "Yes"}),
    )
    joined = in_parts.upload(io.BytesIO(csv(rows)))
    detected = joined["detected"]
    assert detected["respelled_categories"] == {"colour": {"Red": "red", "Blue": "blue"}}
    assert detected["respelled_labels"] == {"Yes": "yes"}
    assert not detected.keys() & {"like", "is_like_sample", "first_line", "counts", "date_styles"}
    assert joined["warnings"]
    assert "like" not in " ".join(joined["warnings"])


def test_one_label_in_all_parts_is_refused_unless_it_is_asked_for(in_parts):
    rows = table().assign(label="no")
    with pytest.raises(ValueError, match='only one label in the file: "no"'):
        in_parts.upload(rows)
    assert in_parts.upload(rows, one_label=True)["labels"] == [{"label": "no", "count": ROWS}]


def test_parts_grow_where_they_would_be_too_many_to_join(server, path, monkeypatch):
    monkeypatch.setattr(uploading, "_MOST_PARTS", 3)
    with breaking_proxy(server.url, lambda _: None) as (url, seen):
        assert novikoff.Client(url, part_bytes=10_000).upload(path)["n_rows"] == ROWS
    assert sum("name=Part" in line for line in seen) == 3


@pytest.mark.parametrize("pair", ["1", "0:5", "5:2", "2:9,2:10", "2:9,5:6", f"1:{10**19}"])
def test_line_numbers_must_go_up(client, pair):
    with pytest.raises(ValueError, match="line_numbers has"):
        client.upload(io.BytesIO(b"x,y\n1,a\n2,b\n"), line_numbers=pair)


def test_a_classifier_is_fitted_on_a_frame_in_parts(server, monkeypatch):
    monkeypatch.setenv("NOVIKOFF_PART_BYTES", str(PART_BYTES))
    rows = table().sort_values("label")
    with breaking_proxy(server.url, lambda _: None) as (url, seen):
        model = novikoff.Classifier(url=url, curves=False, cost=1).fit(
            rows.iloc[:, :-1], rows["label"]
        )
    assert sum("name=Part" in line for line in seen) > 2
    assert model.score(rows.iloc[:, :-1], rows["label"]) > 0.7


def every_other(cut):
    """Break the first try of each request, except the very first request."""
    tries = Counter()

    def fate(line):
        tries[line] += 1
        return cut if len(tries) > 1 and tries[line] == 1 else None

    return fate


@pytest.mark.parametrize("cut", ["request", "answer", "half the answer"])
def test_an_upload_goes_on_after_broken_connections(server, client, path, cut):
    with breaking_proxy(server.url, every_other(cut)) as (url, seen):
        joined = novikoff.Client(url, part_bytes=PART_BYTES).upload(path)
    assert {count for line, count in Counter(seen).items() if "POST" in line} == {2}
    assert names_like(client, path) == [path.name]
    assert content(client, joined) == content(client, client.upload(path))


def test_a_killed_command_goes_on_from_the_parts_that_it_has_stored(server, client, path, journals):
    is_killed = threading.Event()

    def fate(line):
        if "name=Part 3" in line and not is_killed.is_set():
            is_killed.wait(120)
            return "request"
        return None

    with breaking_proxy(server.url, fate) as (url, seen):
        words = ["train", str(path), "--url", url, "--max-epochs", "1", "--no-bound"]
        variables = environment("", part_bytes=PART_BYTES)
        with subprocess.Popen([sys.executable, "-m", "novikoff", *words], env=variables) as first:
            eventually(lambda: any("name=Part 3" in line for line in seen))
            first.kill()
        is_killed.set()
        assert f"Part 1 of {path.name}" in names_like(client, path)
        seen.clear()
        done = CliRunner().invoke(main, words, env={"NOVIKOFF_PART_BYTES": str(PART_BYTES)})
    assert (done.exit_code, "6,000 rows" in done.stdout) == (0, True)
    assert not [line for line in seen if "name=Part 1" in line or "name=A sample" in line]
    assert names_like(client, path) == [path.name]
    assert not list(journals.iterdir())


def test_after_an_outage_a_part_that_was_deleted_is_sent_again(server, client, path, monkeypatch):
    monkeypatch.setattr(connection, "RETRY_SECONDS", 0.05)
    broken = ["/revisions"]
    with breaking_proxy(server.url, lambda line: "request" if broken[0] in line else None) as (
        url,
        seen,
    ):
        in_parts = novikoff.Client(url, part_bytes=PART_BYTES)
        with pytest.raises(ConnectionError, match="the same upload goes on from there"):
            in_parts.upload(path)
        stored = client.datasets(limit=20).set_index("name")["id"]
        client.delete(client.get("datasets", stored[f"Part 2 of {path.name}"]))
        broken[0] = "nothing"
        seen.clear()
        assert in_parts.upload(path)["n_rows"] == ROWS
    assert ["name=Part 2" in line for line in seen if "name=" in line] == [True]
    assert names_like(client, path) == [path.name]


NEW = pd.concat([table(note=NOTES).sort_values("size")] * 2, ignore_index=True)
BAD = with_line(
    30_001,
    b'"a",b',
    with_line(
        20_002,
        b"many,1,amber,x,no",
        b"Our rows\n" + csv(NEW.assign(note="x").iloc[np.arange(36_000) // 3]),
    ),
)
TO_SCORE = {
    "quoted newlines": csv(NEW.assign(id=range(len(NEW)))),
    "bad lines": gzip.compress(BAD),
    "no header": csv(NEW, header=False),
    "parquet": parquet(NEW.assign(age=NEW["age"].astype(str).mask(NEW.index == 11_000, "old"))),
}


@pytest.fixture(scope="module")
def run_id(server):
    with novikoff.Client(server.url) as client:
        return client.train(io.BytesIO(csv(table(note=NOTES))), drop="note", algorithm="logistic")[
            "id"
        ]


@pytest.mark.parametrize("file", TO_SCORE.values(), ids=TO_SCORE)
def test_predict_gives_in_parts_the_output_of_one_scoring(server, client, run_id, path, file):
    path.write_bytes(file)
    with breaking_proxy(server.url, every_other("half the answer")) as (url, seen):
        words = ["predict", run_id, str(path), "--url"]
        size = str((700_000 if file.startswith(b"\x1f") else max(len(file), 400_000)) // 9)
        joined = CliRunner().invoke(main, [*words, url], env={"NOVIKOFF_PART_BYTES": size})
    assert path.name not in list(client.scorings(limit=50).get("name", ()))
    whole = CliRunner().invoke(main, [*words, server.url])
    assert sum("POST" in line for line in seen) > 8
    assert (joined.exit_code, joined.stderr) == (0, whole.stderr)
    assert joined.stdout_bytes == whole.stdout_bytes


@pytest.mark.parametrize(
    ("delimiter", "doubtful", "shown"),
    [
        ("\t", "1.500", "2,25"),
        (";", "1,500", "2,25"),
        (" ", "1.500", "2,5"),
        (None, "1,500", "2,5"),
    ],
)
def test_a_mark_that_one_part_shows_holds_for_all_that_are_scored(
    server, client, run_id, delimiter, doubtful, shown
):
    ages = rarely(["7", "50", "12"], {5: doubtful, 2222: doubtful, 3333: "old", 5222: shown})
    rows = table().assign(size=1, age=ages, label="v1.2")
    file = csv(rows, sep=delimiter) if delimiter else parquet(rows)
    with (
        novikoff.Client(server.url, part_bytes=10_000) as in_parts,
        pytest.warns(UserWarning, match="could not be scored|got a warning"),
    ):
        joined, whole = (one.score(run_id, io.BytesIO(file)) for one in (in_parts, client))
    assert np.flatnonzero(joined["error"].notna()).tolist() == [3333]
    pd.testing.assert_frame_equal(joined, whole)


def test_a_frame_is_scored_in_parts(client, in_parts, run_id):
    pd.testing.assert_frame_equal(in_parts.score(run_id, NEW), client.score(run_id, NEW))


def test_a_part_size_that_cannot_be_right_is_refused(path):
    done = CliRunner().invoke(
        main, ["train", str(path), "--url", "127.0.0.1:1"], env={"NOVIKOFF_PART_BYTES": "1MB"}
    )
    assert (done.exit_code, "NOVIKOFF_PART_BYTES" in done.stderr) == (2, True)
