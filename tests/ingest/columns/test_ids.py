"""No id, code, counter or date is taken for a quantity."""

import io
import json
import uuid

import numpy as np
import pytest

from novikoff.errors import InvalidError
from novikoff.ingest.bodies.json_rows import read_rows
from tests.ingest.columns.test_missing import as_parquet
from tests.ingest.files import LIMITS, columns_of, listed, read, refusal, rows_for
from tests.ingest.test_reading import xlsx

ROWS = 120


def table_with(rows=ROWS, **cells):
    """`size` comes first, so that none of the columns in question does."""
    columns = {name: [cell(row) for row in range(rows)] for name, cell in cells.items()}
    sizes, labels = [row % 7 + 0.5 for row in range(rows)], ["pq"[row % 2] for row in range(rows)]
    return {"size": sizes, **columns, "label": labels}


def rows_of(columns):
    return [list(row) for row in zip(*columns.values(), strict=True)]


def as_csv(columns, header=True):
    rows = [list(columns)] * header + rows_of(columns)
    return "".join(";".join("" if c is None else str(c) for c in row) + "\n" for row in rows)


def as_arff(columns):
    kinds = {name: "string" if isinstance(one[0], str) else "real" for name, one in columns.items()}
    attributes = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    return f"@relation r\n{attributes}@data\n{as_csv(columns, False).replace(';', ',')}"


def as_sparse_arff(columns):
    rows = (",".join(f"{at} {cell}" for at, cell in enumerate(row)) for row in rows_of(columns))
    return as_arff(columns).split("@data")[0] + "@data\n" + "".join(f"{{{r}}}\n" for r in rows)


def as_npz(columns):
    file, names = io.BytesIO(), list(columns)[:-1]
    matrix = np.array([columns[name] for name in names]).T
    np.savez(file, X=matrix, y=np.array(columns["label"]), feature_names=np.array(names))
    return file.getvalue()


def as_request(columns, by_name):
    names, rows = list(columns)[:-1], [row[:-1] for row in rows_of(columns)]
    if by_name:
        features = {"features": [dict(zip(names, row, strict=True)) for row in rows]}
    else:
        features = {"features": rows, "feature_names": names}
    return json.dumps(features | {"labels": columns["label"]})


FORMS = {
    "csv": as_csv,
    "json": json.dumps,
    "parquet": as_parquet,
    "xlsx": lambda columns: xlsx(Sheet=[list(columns), *rows_of(columns)]),
    "arff": as_arff,
    "sparse arff": as_sparse_arff,
    "npz": as_npz,
    "objects": lambda columns: as_request(columns, True),
    "arrays": lambda columns: as_request(columns, False),
}
VISITS = table_with(patient_id=lambda row: 1000 + row // 4)


def places(values):
    """Number values by their first row, so that two groupings can be compared."""
    first = {}
    return [first.setdefault(value, row) for row, value in enumerate(values)]


@pytest.mark.parametrize("form", FORMS)
def test_many_ids_that_repeat_are_the_groups_and_few_are_categories(form):
    columns = table_with(patient_id=lambda row: 1000 + row // 4, StoreID=lambda row: 9 + row % 3)
    table = read(FORMS[form](columns))
    assert (table.feature_names, table.categories) == (["size", "StoreID"], {1: ["10", "11", "9"]})
    assert table.detected["group_column"] == "patient_id"
    assert table.groups.tolist() == read(as_csv(columns), group_column="patient_id").groups.tolist()
    assert any("`group_column`" in warning for warning in table.warnings)


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("id", lambda row: row // 4),
        ("PID", lambda row: row // 4),
        ("subject#", lambda row: row // 4),
        ("patient", lambda row: f"p{row // 10}"),
        ("Customer No.", lambda row: f"{row // 4:05}"),
        ("SK_ID_CURR", lambda row: f"1'{row // 4:03}"),
        ("device", lambda row: uuid.uuid5(uuid.NAMESPACE_OID, str(row // 4))),
        ("visitor_id", lambda row: min(row, ROWS - 5)),
    ],
)
def test_an_id_is_known_by_its_name_or_its_form(name, cell):
    columns = table_with(**{name: cell})
    table = read(as_csv(columns))
    assert (table.feature_names, table.detected["group_column"]) == (["size"], name)
    assert places(table.groups.tolist()) == places(columns[name])


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("PAID", lambda row: row // 4),
        ("humid", lambda row: row // 4),
        ("item_num", lambda row: row // 4),
        ("id_count", lambda row: row // 4),
        ("id_score", lambda row: row // 4),
        ("days_since_id_check", lambda row: row // 4),
        ("num_user_id", lambda row: row // 4),
        ("balance_due", lambda row: 10_001.64 + 350 * row),
        ("revenue_per_day", lambda row: 10_001 + 350 * row),
        ("salary_start", lambda row: 10_001 + 350 * row),
        ("odometer_end", lambda row: 10_001 + 350 * row),
        ("accounts_opened", lambda row: 10_001 + 350 * row),
        ("valued_at", lambda row: 10_001 + 350 * row),
        ("sales_to_date", lambda row: 749_117.89 + 350 * row),
        ("balance_at_due_date", lambda row: 10_001 + 350 * row),
        ("refund", lambda row: row % 2 * (200_000 + 350 * row)),
        ("duration", lambda row: f"{row % 60:02}"),
        ("hour", lambda row: f"{row % 24:02}"),
        ("minutes", lambda row: f"{row % 60:02}"),
        ("hour_of_day", lambda row: f"{row % 24:02}"),
        ("minutes_played", lambda row: f"{row % 60:02}"),
        ("wait_min", lambda row: f"{row % 60:02}"),
        ("dx", lambda row: row // 4 + 0.25),
        ("lines_of_code", lambda row: row // 4),
        ("tube_id", lambda row: row // 4 + 0.25),
        ("month", lambda row: f"{row % 12 + 1:02}"),
        ("day", lambda row: row + 1),
        ("price", lambda row: 20210105 + 1000 * row),
        ("dose", lambda row: "01" if row == 7 else row % 5),
        ("dose", lambda row: ["1.1", "1.10", "2.50"][row % 3]),
    ],
)
def test_quantities_that_resemble_them_stay(name, cell):
    table = read(as_csv(table_with(**{name: cell})))
    assert (table.feature_names, table.categories, table.groups) == (["size", name], {}, None)


@pytest.mark.parametrize("form", ["csv", "objects"])
@pytest.mark.parametrize(
    "name",
    [
        *("patient_num", "patient_code", "cust_num", "MRN", "subj", "encounterid", "doctorid"),
        *("idpatient", "patient", "subject", "user", "customer"),
    ],
)
def test_the_name_is_enough_where_the_labels_tell_nothing(name, form):
    table = read(FORMS[form](table_with(**{name: lambda row: 1000 + row // 4})))
    assert (table.feature_names, table.detected["group_column"]) == (["size"], name)


def test_a_stray_repeat_among_row_ids_makes_no_groups():
    table = read(as_csv(table_with(300, order_id=lambda row: max(row, 1))))
    assert (table.detected["id_column"], table.groups) == ("order_id", None)


def test_a_row_without_an_id_stands_alone():
    table = read(as_csv(table_with(user_id=lambda row: row // 4 if row > 3 else None)))
    assert places(table.groups.tolist())[:9] == [0, 1, 2, 3, 4, 4, 4, 4, 8]


def test_of_several_a_person_s_ids_are_the_groups_or_else_the_fewest():
    ids = {"order_id": lambda row: row // 2, "product_id": lambda row: row % 25}
    table = read(as_csv(table_with(**ids, customer_id=lambda row: row // 4)))
    assert (table.feature_names, table.detected["group_column"]) == (["size"], "customer_id")
    assert read(as_csv(table_with(**ids))).detected["group_column"] == "product_id"
    table = read(as_csv(table_with(**ids)), group_column="order_id")
    assert (table.feature_names, len(set(table.groups))) == (["size"], 60)


@pytest.mark.parametrize(
    ("options", "features"),
    [
        ({"group_column": ""}, ["size"]),
        ({"drop": ["patient_id"]}, ["size"]),
        ({"categorical": ["patient_id"]}, ["size", "patient_id"]),
        ({"keep": ["patient_id"]}, ["size", "patient_id"]),
    ],
)
def test_the_caller_can_say_otherwise(options, features):
    table = read(as_csv(VISITS), **options)
    assert (table.feature_names, table.groups) == (features, None)
    assert "group_column" not in table.detected


@pytest.mark.parametrize("form", ["csv", "objects", "arrays"])
def test_ids_that_name_the_rows_are_their_groups_all_the_same(form):
    table = read(FORMS[form](VISITS), id_column="patient_id")
    assert (table.ids[4], len(set(table.groups))) == ("1001", 30)


@pytest.mark.parametrize("form", ["csv", "objects", "arrays"])
def test_a_row_to_predict_may_carry_its_group_or_not(form):
    table = read(FORMS[form](VISITS))
    for rows in ('[{"size": 2}]', '[{"size": 2, "patient_id": 7}]', "[[2]]", "[[2, 7]]"):
        assert read_rows(rows.encode(), columns_of(table, False), LIMITS).tolist() == [[2]]
    for content in ("size\n2\n", "patient_id,size\n7,2\n", "2,7,p\n"):
        assert listed(rows_for(table, content)) == [[2]]


def test_a_file_without_a_header_tells_its_group_from_its_label_by_their_cells():
    table = read(as_csv({"patient_id": VISITS["patient_id"]} | VISITS))
    assert listed(rows_for(table, "P7,2\nP8,3\n")) == listed(rows_for(table, "2,p\n3,q\n"))
    with pytest.raises(InvalidError, match="`label_index` or `drop`"):
        rows_for(table, "7,2\n")


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("area", ["02139", "10001", "00601"]),
        ("branch", ["01", "1", "02"]),
        ("zip_code", ["94110", "10001", "60614"]),
        ("release", ["1.1", "1.10", "1.9"]),
        ("diag", ["008.45", "250.01", "038.9"]),
        ("diag", ["008.45", "486", "V45.81"]),
        ("ICD9", ["401.9", "250.01", "486"]),
        ("diagnosis_code", ["401.91", "250.01", "428.22"]),
        ("diag_1", ["008.45", "250.01", "428.22"]),
        ("dx2", ["008.45", "250.01", "428.22"]),
        ("billing_code", ["008.45", "250.01", "428.22"]),
    ],
)
@pytest.mark.parametrize("form", ["csv", "json", "parquet", "xlsx"])
def test_codes_are_categories_and_are_predicted_as_written(name, codes, form):
    table = read(FORMS[form](table_with(**{name: lambda row: codes[row % 3]})))
    assert table.categories == {1: sorted(codes)}
    expected = [[2, sorted(codes).index(code)] for code in codes]
    request = json.dumps([{"size": 2, name: code} for code in codes]).encode()
    assert read_rows(request, columns_of(table, False), LIMITS).tolist() == expected
    for header in ("", f"size,{name}\n"):
        assert listed(rows_for(table, header + "".join(f"2,{c}\n" for c in codes))) == expected


def test_a_leading_zero_late_in_a_long_file_makes_codes():
    content = "area,label\n" + "94110,a\n10001,b\n" * 60_000 + "02139,a\n"
    assert read(content).categories == {0: ["02139", "10001", "94110"]}


@pytest.mark.parametrize(
    ("form", "is_code", "option"), [("{:02}", True, "`keep`"), ("{:03}.25", False, "`categorical`")]
)
def test_zeros_that_a_code_or_a_quantity_may_have_get_a_warning(form, is_code, option):
    table = read(as_csv(table_with(lap=lambda row: form.format(row % 30))))
    assert bool(table.categories) == is_code
    assert [option in warning for warning in table.warnings] == [True]


def test_a_stray_zero_among_quantities_gets_a_warning():
    (warning,) = read("dose,label\n" + "1,a\n2,b\n" * 60_000 + "01,a\n").warnings
    assert 'column "dose", "01" and "1"' in warning


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("row", lambda row: row + 1),
        ("No.", lambda row: row * 7 % ROWS),
        ("whatever", lambda row: row),
        ("whatever", lambda row: f"{950 + row:,}".replace(",", "'")),
        ("PID", lambda row: 561 + 61 * row),
    ],
)
def test_a_counter_is_left_out_wherever_it_stands(name, cell):
    assert read(as_csv(table_with(**{name: cell}))).feature_names == ["size"]


def test_so_is_one_that_has_no_name_or_lost_a_row_without_a_label():
    columns = table_with(counted=lambda row: row + 1)
    columns["label"][5] = None
    for header in (True, False):
        assert read(as_csv(columns, header)).detected["drop_indices"] == [1]


@pytest.mark.parametrize("mark", [",", ".", " ", "'"])
def test_row_names_may_have_marks_of_thousands(mark):
    names = (f"{row:,}".replace(",", mark) for row in range(1, 1200))
    rows = (f'"{name}",{at % 7}.5,{"pq"[at % 2]}\n' for at, name in enumerate(names))
    assert read('"",size,label\n' + "".join(rows)).feature_names == ["size"]


@pytest.mark.parametrize(
    "form",
    [
        "2021-03-0{} 09:00:00 EDT",
        "2021-03-0{}T09:00:00+02",
        "3/{}/2021 9:00 PM CEST",
        "2021-03-0{} 09:00:00 America/New_York",
        "Mon Mar 0{} 09:00:00 EDT 2021",
        "Mon, 0{} Mar 2021 09:00:00 -0400 (EDT)",
        "Jan 202{}",
        "September 202{}",
        "Jan-2{}",
        "0{}/2021",
        "2021Q{}",
        "0{}JAN2021",
        "2021010{}",
        "20210{}",
        "2021010{}093000",
        "2021010{}23",
        "0{}012021",
    ],
)
def test_dates_are_left_out_however_they_are_written(form):
    table = read(as_csv(table_with(seen=lambda row: form.format(row % 4 + 1))))
    assert table.feature_names == ["size"]
    assert "dates" in table.warnings[0]


@pytest.mark.parametrize("name", ["order_date", "shipped"])
@pytest.mark.parametrize("none", [0, -1, "00000000", 99999999, 99991231])
def test_so_are_dates_among_which_a_number_stands_for_none(name, none):
    table = read(as_csv(table_with(**{name: lambda r: 20211101 + r % 28 if r % 50 else none})))
    assert table.feature_names == ["size"]
    assert "dates" in table.warnings[0]


@pytest.mark.parametrize("none", [0, 9999999999])
def test_and_dates_with_an_hour_among_which_one_does(none):
    table = read(as_csv(table_with(shipped=lambda r: 2021012200 + r % 24 if r % 50 else none)))
    assert table.feature_names == ["size"]


def test_a_spreadsheet_s_count_of_days_is_left_out_by_its_name_or_else_mentioned():
    table = read(as_csv(table_with(created_at=lambda r: 44256 + r % 9, v=lambda r: 44256 + r % 9)))
    assert table.feature_names == ["size", "v"]
    assert '"v" may be dates' in table.warnings[1]


def test_a_request_s_counter_or_lone_column_of_ids_is_no_quantity():
    assert read(as_request(table_with(row=lambda row: row), True)).feature_names == ["size"]
    alone = {name: VISITS[name] for name in ("patient_id", "label")}
    assert len(read(as_request(alone, False)).categories[0]) == 30
    assert "`categorical`" in refusal(as_csv(alone)).detail


@pytest.mark.parametrize("form", ["Market 202{}", "Mark {}", "Decision {}0"])
def test_words_that_start_like_a_month_are_categories(form):
    assert len(read(as_csv(table_with(seen=lambda row: form.format(row % 4)))).categories[1]) == 4


QUERIES = "1 qid:7 1:1\n0 qid:7 1:2\n? qid:8 1:3\n1 qid:8 1:4\n0 1:5\n0 1:6\n"


def test_the_rows_of_a_libsvm_query_are_a_group():
    for table in (read(QUERIES), read(QUERIES, group_column="qid")):
        assert places(table.groups.tolist()) == [0, 0, 2, 3, 4]
        assert table.detected["group_column"] == "qid"
    assert read(QUERIES, group_column="").groups is None
    assert listed(rows_for(table, "1 qid:9 1:2\n1 1:3\n")) == [[2], [3]]


@pytest.mark.parametrize("row", ["{0},{1}", "{{0 {0},1 {1}}}"], ids=["dense", "sparse"])
def test_arff_weights_are_the_rows_weights(row):
    def content(*weights):
        cells = zip(range(1, 5), "a?bb", weights, strict=True)
        rows = "".join(f"{row.format(size, label)}{weight}\n" for size, label, weight in cells)
        return "@relation r\n@attribute u real\n@attribute c {a,b}\n@data\n" + rows

    weighted = content(",{3}", ",{9}", "", ", {0.5}")
    assert read(weighted).weights.tolist() == [3, 1, 0.5]
    assert read(weighted, weight_column="").weights is None
    assert refusal(content("", "", ",{-1}", "")).facts == {"line": 7}
