"""Reads and sets the threshold on a run's page."""

import re
from urllib.parse import parse_qs, urlsplit

COSTS = {"false_positive": 1, "false_negative": 4}


def flagged(visit):
    """The false alarms and the rows found, where the positive label is the later one."""
    rows = visit.table("Counts at the threshold")
    return [int(re.sub(r"\D", "", row[2])) for row in rows]


def flagged_above(run, probability):
    (found,) = (one for one in run["validation"]["thresholds"] if one["probability"] == probability)
    return [found["false_positives"], found["true_positives"]]


def on_show(page, api):
    return api.run({"id": parse_qs(urlsplit(page.url).query)["run"][0]})


def give_costs(page):
    page.get_by_label("Cost of a false alarm").fill("1")
    page.get_by_label("Cost of a miss").fill("4")
