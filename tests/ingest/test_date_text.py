"""Dates as people and programs write them."""

import math
from datetime import datetime

import pytest

from novikoff.ingest.date_text import DATE_ORDERS, date_text, read_date, style_of

SPELLINGS = {
    "2021-03-05 00:00:00": (
        "2021-03-05|2021/3/5|2021.03.05|20210305|5 March 2021|5th Mar 21|05-MAR-21|05MAR2021"
        "|March 5, 2021|Fri, 5 Mar 2021|2021-Mar-05|2021年3月5日|5. März 2021|44260|2021-03-05Z"
        "|2021-03-05+01:00|20210305.0|2021-03-05 12:00 AM"
    ),
    "2021-03-05 21:07:00": (
        "2021-03-05T21:07|2021-03-05 21:07:00.250|2021-03-05T21:07:00-08:00|2021-03-05 21:07 EDT"
        "|2021-03-05 9:07 p.m.|Mar 5, 2021 at 9:07PM|Fri Mar  5 21:07:00 UTC 2021|202103052107"
        "|20210305T210700Z|05/Mar/2021:21:07:00 +0100|05MAR2021:21:07:00|44260.879861111"
        "|1614978420|1614978420000|2021-03-05T21:07:00+01:00[Europe/Paris]|20210305 21:07"
        "|Fri, 05 Mar 2021 21:07:00 +2000"
    ),
    "2021-04-01 00:00:00": "Apr 2021|Apr-21|2021-04|4/2021|202104|2021M04|2021Q2|Q2 2021|2021 Apr",
    "2021-01-04 00:00:00": "2021-W01",
    "2000-03-21 00:00:00": "21-Mar|March 21",
    "1970-01-01 09:30:00": "9:30|09:30:00 am",
    "1955-11-25 00:00:00": "1955-11-25|25/11/1955|11/25/1955|25111955",
}


@pytest.mark.parametrize(
    ("cell", "meant"),
    [(cell, meant) for meant, all in SPELLINGS.items() for cell in all.split("|")],
)
def test_a_date_is_read_on_the_clock_as_it_is_written(cell, meant):
    expected = datetime.fromisoformat(meant) - datetime(1970, 1, 1)
    assert read_date(cell, "plain") == expected.total_seconds()
    assert date_text(expected.total_seconds()) == meant


@pytest.mark.parametrize(
    "cell",
    [
        *["", "unknown", "May", "0", "-1", "99991231", "999999", "9999-12-31", "0001-01-01"],
        *["2021-02-30", "31/31/2021", "25:00", "2021Q5", "1e400", "nan", "9" * 500, "²⁰²¹-03-05"],
    ],
)
def test_what_is_no_date_is_missing(cell):
    assert all(math.isnan(read_date(cell, style)) for style in ("plain", "unix", *DATE_ORDERS))


@pytest.mark.parametrize(
    ("cells", "order", "style"),
    [
        (["03/01/19", "25/01/19"], None, "dmy"),
        (["03/01/19", "25/01/19"], "mdy", "dmy"),
        (["3/1/2019 9:00", "1/25/2019 10:00"], None, "mdy"),
        (["03.01.2019", "04.02.2019"], None, "unsettled"),
        (["03.01.2019", "04.02.2019"], "mdy", "mdy"),
        (["25/01/2019", "01/25/2019"], None, "unsettled"),
        ([f"19/01/{day:02}" for day in range(1, 29)], None, "unsettled"),
        ([f"19/01/{day:02}" for day in range(1, 29)], "ymd", "ymd"),
        (["99/01/25", "98/02/03"], None, "ymd"),
        (["25/01/2019", *(f"01/{day}/2019" for day in range(13, 29))], None, "mdy"),
        (["1022019", "25022019"], None, "dmy"),
        (["2019-01-03", ""], "mdy", "plain"),
        (["1614978420", "1614978999", "2021030521"], None, "unix"),
        (["2021030521", "2021030522"], None, "plain"),
        (["210305", "210306"], None, None),
    ],
)
def test_a_column_settles_its_own_order_if_it_can(cells, order, style):
    assert style_of(cells, order) == style


def test_one_cell_among_many_settles_the_order():
    cells = [f"{day}/2/2019 {hour}:{minute:02}" for day in (1, 2) for hour in range(24)
             for minute in range(60)]  # fmt: skip
    assert style_of([cells[0], "13/2/2019 0:00", *cells[1:]], None) == "dmy"
