"""The Python interface and `novikoff predict`: scikit-learn's checks, and an export's speed."""

import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from sklearn.utils.estimator_checks import check_estimator

import novikoff
from benchmarks import peers
from benchmarks.results import Result, agree, in_turn, seconds
from benchmarks.scoring import _FIT, _SCORE, ROWS, TRAINING_ROWS, _lines
from benchmarks.service import running

_OWN_CHOICE = "The sweep deals its folds and picks its costs by the rows that it is given."
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": _OWN_CHOICE,
    "check_sample_weight_equivalence_on_sparse_data": _OWN_CHOICE,
}
_WITH_PEAK = """
import pathlib, re
from novikoff.cli import main
main(standalone_mode=False)
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def measure() -> Iterator[Result]:
    with running() as service, warnings.catch_warnings(action="ignore"):
        yield from _command(service.url, service.folder)
        results = check_estimator(
            novikoff.Classifier(url=service.url), expected_failed_checks=EXPECTED_FAILURES
        )
    statuses = [one["status"] for one in results if one["status"] != "skipped"]
    passed, work = statuses.count("passed"), "Estimator checks that the default sweep passes"
    yield Result(work, passed, len(statuses), "all", "", None, higher_is_better=True)


def _command(url: str, folder: Path) -> Iterator[Result]:
    (folder / "train.csv").write_bytes(b"".join(_lines(TRAINING_ROWS, seed=0)))
    with novikoff.Client(url, progress=False) as client:
        client.publish("churn", client.sweep(folder / "train.csv"))
        client.export("churn", folder / "churn.json")
    peers.run_python(folder, _FIT)
    lines = _lines(ROWS, seed=1)
    (folder / "all.csv").write_bytes(b"".join(lines))
    (folder / "tenth.csv").write_bytes(b"".join(lines[: ROWS // 10 + 1]))
    del lines

    def predict(model: str, file: str) -> float:
        """Give the command's peak of memory, in MiB."""
        words = ["predict", model, file, "--output", f"{model}.csv", "--url", url]
        command = [sys.executable, "-c", _WITH_PEAK, *words]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return int(done.stdout) / 1024

    by_name, by_export, peer = in_turn(
        lambda: seconds(lambda: predict("churn", "all.csv")),
        lambda: seconds(lambda: predict("churn.json", "all.csv")),
        lambda: seconds(lambda: peers.run_python(folder, _SCORE, "all.csv")),
    )
    agree(*(hash((folder / f"{model}.csv").read_bytes()) for model in ("churn", "churn.json")))
    for model, title, time in (("churn", "name", by_name), ("churn.json", "export", by_export)):
        work = f"`novikoff predict` by {title}, 1,000,000 × 20"
        yield Result(work, time, peer, "pandas and LightGBM", "s", 2)
        peaks = predict(model, "all.csv"), predict(model, "tenth.csv")
        yield Result("The command's memory", *peaks, "100,000 rows", "MiB", None)
