"""Terms in SQL."""

import pytest

from tests.support.client import LI_HANG, ok
from tests.support.planted import CURVES, as_csv, planted
from tests.support.service import eventually


def split(cell):
    return (None, cell) if isinstance(cell, str) else (cell, None)


def test_the_views_have_the_terms_of_a_run_with_curves_without_being_asked(api, sql):
    rows, labels, _ = planted(3000)
    for row in rows[::9]:
        row[0] = None
    for row in rows:
        row[3] = "up" if row[3] > 0 else "down"
    run = api.train(api.upload(as_csv(rows, labels))["id"], **CURVES, pairs=2)
    query = (
        "SELECT classifier, first_column, second_column, kind, is_estimate, n_rows, is_sample, "
        "importance FROM term_summaries WHERE run_id = :id ORDER BY term_rank"
    )
    eventually(lambda: sql(query, id=run["id"]))
    terms = ok(api.get(f"/v1/runs/{run['id']}/terms"))["terms"]
    assert {term["kind"] for term in terms} == {"curve", "categories", "pair"}
    assert sql(query, id=run["id"]) == [
        ("yes", *[*t["columns"], None][:2], t["kind"], 0, 3000, 0, pytest.approx(t["importance"]))
        for t in terms
    ]
    points = sql(
        "SELECT term_rank, point_index, at_number, at_text, second_number, second_text, "
        "contribution, n_rows FROM term_points WHERE run_id = :id ORDER BY 1, 2",
        id=run["id"],
    )
    expected = []
    for rank, term in enumerate(terms, 1):
        for index, point in enumerate(term["points"]):
            first, second = point["at"] if term["kind"] == "pair" else (point["at"], None)
            figures = point["contribution"], point["n_rows"]
            expected.append(pytest.approx((rank, index, *split(first), *split(second), *figures)))
    assert points == expected


def test_those_of_another_run_come_once_asked_for_and_go_with_it(api, sql):
    run, query = api.train(LI_HANG), "SELECT slope FROM term_summaries WHERE run_id = :id"
    assert sql(query, id=run["id"]) == []
    ok(api.get(f"/v1/runs/{run['id']}/terms"))
    assert sql(query, id=run["id"]) == [(1,), (1,)]
    refit = sql("SELECT validation_refit FROM run_summaries WHERE run_id = :id", id=run["id"])
    assert refit == [(False,)]
    assert api.delete(f"/v1/runs/{run['id']}").status_code == 204
    assert sql("SELECT id FROM descriptions WHERE run_id = :id", id=run["id"]) == []
