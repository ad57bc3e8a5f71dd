"""The columns that an upload keeps beside the features, and views that have them."""

import hashlib
import json
from datetime import datetime

import numpy as np
import pytest

from novikoff.datasets import NewTable, describe_table, table_cells
from novikoff.errors import InvalidError
from tests.ingest.files import read
from tests.support.orders import HEADER, OPTIONAL, as_csv, orders, tickets

GROUPED = {"group_column": "customer_id"}


def described(content, **options):
    table = read(content, **options)
    return describe_table(NewTable(table, None, "")), table


def kinds(content, **options):
    return {one["name"]: one["kind"] for one in described(content, **options)[0].optional_columns}


def test_an_upload_keeps_optional_columns_apart_from_its_features(api):
    dataset = api.upload(content := as_csv(orders()))
    assert dataset["optional_columns"] == OPTIONAL
    assert (dataset["feature_names"], dataset["n_features"]) == (["amount", "colour"], 2)
    assert dataset["sha256"] == hashlib.sha256(content).hexdigest()
    assert dataset["detected"]["group_column"] == "customer_id"
    assert sum("as optional" in one for one in dataset["warnings"]) == 3
    assert [one[:20] for one in dataset["warnings"] if "Left out" in one] == [
        'Left out column "id"'
    ]
    listed = {one["id"]: one for one in api.pages("/v1/datasets", "datasets")}
    assert listed[dataset["id"]]["optional_columns"] == OPTIONAL


def test_ids_groups_dropped_columns_and_features_are_not_optional():
    content = as_csv(orders())
    assert kinds(content, drop=["placed"], text=["note"], categorical=["shop_id"]) == {}
    assert kinds(content, group_column="").keys() == {"placed", "note", "shop_id", "customer_id"}


def test_texts_of_one_length_that_hold_numbers_stay_whole_between_tabs():
    content = as_csv(orders())
    assert kinds(content.replace(b",", b"\t")) == kinds(content)


def test_many_names_that_repeat_are_categories_and_phrases_are_text():
    names = ["".join("abcdefghij"[int(digit)] for digit in f"{row:04}") for row in range(1200)]
    lines = [f"{one},San {one},a lamp of {one},{row % 7},{row % 2}" for row, one in
             enumerate(names * 3)]  # fmt: skip
    found = kinds("\n".join(["word,town,product,size,label", *lines]))
    assert found == {"word": "category", "town": "category", "product": "text"}


def test_a_view_has_the_features_and_then_the_columns_in_the_order_of_the_file():
    rows = orders()
    rows[1] |= {"placed": "", "note": "NA", "shop_id": "?"}
    rows[2] |= {"placed": "unknown", "note": "é"}
    dataset, table = described(as_csv(rows))
    view = dataset.using(["shop_id", "note", "placed"])
    assert view.feature_names == ["amount", "colour", "placed", "note", "shop_id"]
    assert (view.n_features, view.date_columns, view.text_columns) == (5, [2], [3])
    cells, shops = table_cells(view, table), view.categories_by_column[4]
    placed = datetime.strptime(rows[0]["placed"], "%d/%m/%Y %H:%M") - datetime(1970, 1, 1)
    assert cells.numbers[0, 2:].tolist() == [
        placed.total_seconds(),
        0,
        shops.index(rows[0]["shop_id"]),
    ]
    assert np.isnan(cells.numbers[[1, 1, 2], [2, 4, 2]]).all()
    assert cells.texts[3][:3].tolist() == [rows[0]["note"], "", "é"]
    assert (dataset.n_features, dataset.date_columns, dataset.text_columns) == (2, [], [])


def test_a_character_that_cannot_be_stored_is_replaced():
    rows = orders()
    rows[0]["note"] = "a \0 in it"
    dataset, table = described(json.dumps(rows))
    assert table_cells(dataset.using(["note"]), table).texts[2][0] == "a \ufffd in it"


def test_views_share_the_id_but_not_the_key_and_do_not_pile_up():
    dataset, _ = described(as_csv(orders()))
    view = dataset.using(["placed"])
    assert dataset.using(None) is dataset.using([]) is view.using(None) is view.plain is dataset
    assert view.using(["placed"]).cache_key == view.cache_key
    assert len({one.cache_key for one in (dataset, view, view.using(["note"]))}) == 3
    assert (view.id, view.using(["note"]).feature_names[2:]) == (dataset.id, ["note"])


def test_a_feature_of_short_texts_can_be_read_as_words_in_its_own_place():
    dataset, table = described(tickets())
    assert (kinds(tickets()), list(dataset.categories)) == ({"message": "text"}, ["0"])
    view = dataset.using(["message"])
    assert (view.feature_names, view.categories, view.text_columns) == (["message"], {}, [0])
    assert table_cells(view, table).texts[0][0] == "hi my parcel is wrong"


def test_dates_of_an_unknown_order_cannot_be_used_until_it_is_given():
    content = as_csv(orders(spelling="01/%m/%Y"))
    dataset, table = described(content)
    assert [one["name"] for one in dataset.usable_columns] == ["note", "shop_id"]
    assert any("`date_order`" in one for one in table.warnings)
    with pytest.raises(InvalidError, match="date_order=dmy"):
        dataset.using(["placed"])
    assert len(described(content, date_order="dmy")[0].usable_columns) == 3


def test_a_gap_in_an_optional_column_neither_drops_its_row_nor_refuses_the_file():
    rows = orders()
    rows[0] |= {"placed": "", "note": "", "shop_id": "NaN"}
    for missing in (None, "drop", "reject"):
        dataset, table = described(as_csv(rows), missing=missing)
        assert (dataset.n_rows, len(table.optional)) == (len(rows), 3)
        assert len(dataset.categories_of("shop_id")) == 24


def test_rows_come_back_with_their_optional_cells_as_they_were_written(api):
    rows = orders()
    rows[0]["note"] = ""
    dataset = api.upload(as_csv(rows))
    path = f"/v1/datasets/{dataset['id']}/rows"
    expected = [{one["name"]: row[one["name"]] or None for one in OPTIONAL} for row in rows]
    assert [row["optional"] for row in api.pages(path, "rows", limit=150)] == expected
    again = api.upload(api.get(path, params={"format": "csv"}).content, **GROUPED)
    assert [
        row["optional"] for row in api.pages(f"/v1/datasets/{again['id']}/rows", "rows")
    ] == expected


def test_deleting_a_dataset_deletes_its_optional_cells(api, sql):
    dataset = api.upload(as_csv(orders(), HEADER))
    query = f"SELECT count(*) FROM optional_blocks WHERE dataset_id = '{dataset['id']}'"
    assert sql(query) == [(3,)]
    assert api.delete(f"/v1/datasets/{dataset['id']}").status_code == 204
    assert sql(query) == [(0,)]


def test_the_superstore_has_its_day_first(real_file):
    dataset, _ = described(real_file("superstore.csv"), label_column="Segment")
    styles = {one["name"]: one.get("date_style") for one in dataset.usable_columns}
    assert (styles["Order Date"], styles["Ship Date"]) == ("dmy", "dmy")
