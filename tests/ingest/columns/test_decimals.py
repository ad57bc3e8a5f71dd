import pytest

from novikoff.errors import InvalidError
from tests.ingest.files import read, refusal, rows_for

TAGGED = 'a,tags,label\n1.234,"1,2",a\n2.500,"3,4",b\n3.125,"1,2",a\n'


@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.parametrize("option", ["drop", "categorical"])
def test_a_column_that_is_not_used_as_numbers_does_not_set_the_mark(option, delimiter):
    content = TAGGED.replace(',"', f'{delimiter}"').replace('",', f'"{delimiter}')
    table = read(content.replace(",tags,", f"{delimiter}tags{delimiter}"), **{option: ["tags"]})
    assert table.cells[:, 0].tolist() == [1.234, 2.5, 3.125]
    assert table.detected["decimal"] == "."


def test_nor_does_it_for_predict():
    assert rows_for(read(TAGGED, drop=["tags"]), 'a,tags\n1.125,"1,2"\n').tolist() == [[1.125]]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TAGGED, {}),
        ("a;version;label\n1.200;1.5;a\n850;2.1;b\n", {"drop": ["version"]}),
        ("a\tn\tlabel\n1.200\t3\ta\n850\t4\tb\n12.500\t3\ta\n", {}),
    ],
)
def test_a_point_that_may_group_thousands_is_refused(content, options):
    error = refusal(content, **options)
    assert error.facts == {"line": 2, "column": "a"}
    assert "`decimal`" in error.detail
    assert read(content, decimal=",", **options).cells[0, 0] in (1200, 1234)


def test_points_between_tabs_that_nothing_settles_get_a_warning():
    table = read("a\tlabel\n1.200\tp\n12.500\tq\n")
    assert table.cells.tolist() == [[1.2], [12.5]]
    assert "`decimal`" in table.warnings[0]
    assert read("a\tb\tlabel\n1.200\t0.5\tp\n850\t1\tq\n").warnings == []


@pytest.mark.parametrize("delimiter", ";\t")
def test_predict_inherits_only_a_mark_that_training_saw(delimiter):
    def predicted(first, **options):
        table = read(f"w;h;label\n{first};3;yes\n1;1;no\n".replace(";", delimiter), **options)
        return rows_for(table, f"w{delimiter}h\n1,500{delimiter}2\n").tolist()

    assert predicted("3,5") == predicted("3", decimal=",") == [[1.5, 2]]
    assert predicted("3.5") == [[1500, 2]]
    with pytest.raises(InvalidError, match="does not settle"):
        predicted("3")
