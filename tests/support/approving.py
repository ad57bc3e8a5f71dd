"""Hold what a run's validation says against what the run then does on fresh rows."""

import numpy as np

from tests.support.known_models import COSTS

LOGISTIC = {"algorithm": "logistic", "standardize": True}


def mean_cost(labels, predicted, positive, costs=COSTS, weights=None):
    has_label, is_flagged = np.equal(labels, positive), np.equal(predicted, positive)
    each = costs["false_positive"] * (is_flagged & ~has_label)
    return np.average(each + costs["false_negative"] * (has_label & ~is_flagged), weights=weights)


def confidences(run, answer):
    """Give the probability of the label that each row is given."""
    places = [run["labels"].index(label) for label in answer["labels"]]
    return np.array(answer["probabilities"])[np.arange(len(places)), places]


def reported_and_true(api, draw, validation, **fields):
    """Give (reported, interval, true) for each figure, by kind. No `validation` is a sweep."""
    dataset_id, threshold = api.add(draw.dataset())["id"], {"threshold": {"costs": COSTS}}
    if validation is None:
        run = api.run({"id": api.sweep(dataset_id, base=threshold, **draw.split)["best_run_id"]})
    else:
        run = api.train(dataset_id, validation=validation | draw.split, **threshold | fields)
    answer, labels = api.predict(run, draw.fresh_features.tolist()), draw.fresh_labels
    weights = np.ones(len(labels)) if draw.fresh_weights is None else draw.fresh_weights
    figures, found = run["validation"], {"observed": [], "accuracy": [], "share_answered": []}
    positive = figures["positive_label"]

    def add(name, record, is_so, among):
        if record[name] is not None and among.sum() >= 200:
            true = np.average(is_so[among], weights=weights[among])
            found.setdefault(name, []).append((record[name], record[f"{name}_interval"], true))

    if chosen := figures["threshold"]:
        true_cost = mean_cost(labels, answer["labels"], positive, weights=weights)
        found["cost"] = [(chosen["cost"], chosen["cost_interval"], true_cost)]
    chances = np.array(answer["probabilities"])[:, run["labels"].index(positive)]
    for band in figures["calibration"]:
        low, high = band["band"]
        add("observed", band, labels == positive, (low <= chances) & (chances < high))
    sure = confidences(run, answer)
    for level in figures["coverage"]:
        is_answered = sure >= level["min_probability"]
        add("share_answered", level, is_answered, weights > 0)
        add("accuracy", level, labels == answer["labels"], is_answered)
    return found
