"""Ids under any name are no features, and quantities that repeat still are."""

import random

import pytest

from tests.ingest.columns.test_ids import as_csv, places, rows_of
from tests.ingest.files import listed, read, rows_for


def visits(name="who", spelled=lambda patient: 1000 + patient, seed=0, labels="pq"):
    """Sixty patients with four visits each, whose labels are tosses of a coin."""
    chance = random.Random(seed)
    tosses = chance.choices(labels, k=60)
    return {
        "size": [round(chance.random(), 4) for _ in range(240)],
        name: [spelled(row // 4) for row in range(240)],
        "label": [tosses[row // 4] for row in range(240)],
    }


def rearranged(columns, arrange):
    return dict(zip(columns, zip(*arrange(rows_of(columns)), strict=True), strict=True))


def shuffled(columns):
    return rearranged(columns, lambda rows: random.Random(0).sample(rows, len(rows)))


def assert_grouped(columns):
    table = read(as_csv(columns))
    assert (table.feature_names, table.detected.get("group_column")) == (["size"], "who")
    assert places(table.groups.tolist()) == places(columns["who"])
    assert ["`keep`" in warning for warning in table.warnings] == [True]


def assert_features(columns, **options):
    table = read(as_csv(columns), **options)
    assert (table.feature_names, table.groups) == (list(columns)[:-1], None)


@pytest.mark.parametrize("labels", ["pq", "pqr", "pppq", (0, 1)])
@pytest.mark.parametrize("seed", range(5))
def test_numbers_whose_rows_share_a_label_are_the_groups_in_any_order(seed, labels):
    columns = visits(seed=seed, labels=labels)
    assert_grouped(columns)
    assert_grouped(shuffled(columns))


@pytest.mark.parametrize("form", ["P{}", "{:04}", "{}-A"])
def test_so_are_codes_whose_rows_also_stand_together(form):
    columns = visits(spelled=form.format)
    assert_grouped(columns)
    assert_features(shuffled(columns))


def test_a_few_other_labels_or_missing_ids_hide_nothing():
    columns = visits()
    columns["label"][::60] = "rrrr"
    columns["who"][7] = None
    assert_grouped(columns)


def test_nor_does_a_long_file():
    chance = random.Random(0)
    tosses = chance.choices("pq", k=10_000)
    rows = [(chance.random(), at // 2, tosses[at // 2]) for at in range(20_000)]
    assert_grouped(shuffled(rearranged(visits(), lambda _: rows)))


def test_what_describes_a_patient_stays_beside_the_ids():
    for name in ("who", "patient_id"):
        columns = {"rent": [500 + row // 4 % 50 for row in range(240)]} | visits(name)
        table = read(as_csv(columns))
        assert (table.feature_names, table.detected["group_column"]) == (["rent", "size"], name)


def test_a_row_to_predict_may_carry_them_or_not():
    table = read(as_csv(visits()))
    assert listed(rows_for(table, "size,who\n2,7\n")) == listed(rows_for(table, "size\n2\n"))


@pytest.mark.parametrize("option", ["keep", "categorical"])
def test_the_caller_can_make_them_a_feature(option):
    assert_features(visits(), **{option: ["who"]})


@pytest.mark.parametrize("name", ["age", "year", "height_cm", "zip"])
def test_so_does_the_name_of_a_quantity_or_a_code(name):
    assert_features(visits(name))


@pytest.mark.parametrize(
    "label",
    [
        lambda value, chance: value > 30,
        lambda value, chance: value > 57,
        lambda value, chance: value // 6,
        lambda value, chance: value + chance.gauss(0, 3) > 30,
        lambda value, chance: chance.random() < 0.5,
        lambda value, chance: chance.random() < 0.03,
    ],
)
def test_a_quantity_stays_one_however_the_rows_are_sorted(label):
    for seed in range(10):
        chance, columns = random.Random(seed), visits()
        columns["label"] = [label(value - 1000, chance) for value in columns["who"]]
        assert_features(columns)
        assert_features(rearranged(columns, lambda rows: sorted(rows, key=lambda row: row[-1])))


def test_copies_of_rows_make_no_ids():
    assert_features(rearranged(visits(), lambda rows: rows[::4] * 3))


def test_nor_does_an_amount_that_is_mostly_zero():
    columns = visits()
    columns["who"][100:], columns["label"][100:] = [0] * 140, "p" * 140
    assert_features(columns)
