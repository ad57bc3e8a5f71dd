import csv
import json

import pytest
from click.testing import CliRunner

from novikoff.cli import main

pytestmark = pytest.mark.one_database


@pytest.fixture
def audit(server, tmp_path):
    lines = [f"P{row},{row % 2 * 10 + row / 100},{(row + (row == 7)) % 2}" for row in range(60)]
    (file := tmp_path / "parcels.csv").write_text("\n".join(["id,size,label", *lines]))
    line = ["audit", str(file), "--url", server.url]
    return lambda *flags: CliRunner().invoke(main, [*line, *map(str, flags)])


def test_it_prints_what_is_proved_and_writes_the_rows_to_check(audit, tmp_path):
    done = audit("--output", tmp_path / "suspects.csv")
    assert done.exit_code == 0, done.output
    assert "Proved    the best hyperplane gets 1 of the rows wrong" in done.stdout
    assert "Check     row 7 (line 9, id P7): label 0, perhaps 1" in done.stdout
    with (tmp_path / "suspects.csv").open() as file:
        assert [(row["id"], row["suggested_label"]) for row in csv.DictReader(file)] == [
            ("P7", "1")
        ]


def test_json_is_one_object(audit):
    result = json.loads(audit("--json", "--positive-label", 0).stdout)
    assert list(result) == ["dataset", "audit", "rows", "error"]
    assert (result["audit"]["classifiers"][0]["positive_label"], result["rows"][0]["row"]) == (0, 7)


def test_a_mistake_is_named_and_the_file_is_never_overwritten(audit, tmp_path):
    for flags, code, words in [
        (["--output", tmp_path / "parcels.csv"], 2, "overwrite"),
        (["--output", tmp_path / "none" / "a.csv"], 2, "does not exist"),
        (["--max-seconds", 0], 3, "max_seconds"),
    ]:
        done = audit(*flags)
        assert (done.exit_code, words in done.stderr) == (code, True)
