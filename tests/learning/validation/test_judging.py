import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn import metrics

from novikoff.learning.params import Threshold
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.figures import Answers, Metric
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.judging import Calibrator, ScoredRows
from novikoff.learning.validation.leaks import telling_column


def judged(n_labels, threshold=None, count=600):
    generator = np.random.default_rng(n_labels)
    codes = generator.choice(
        n_labels, count, p=np.arange(n_labels, 0, -1) / sum(range(n_labels + 1))
    )
    positives = [1] if n_labels == 2 else list(range(n_labels))
    # Rounded, so that scores tie.
    scored = np.array([(codes == c) * 1.5 - 1 + generator.normal(size=count) for c in positives])
    scored = scored.round(1)
    classes, grouping = Classes.of(list(range(n_labels)), positives), Grouping.plain(count)
    rows = ScoredRows(codes, scored, grouping.weights)
    calibration = Calibrator(classes, positives, threshold).fit(rows)
    return codes, scored, calibration, Answers.of(classes, codes, scored, calibration, grouping)


@pytest.mark.parametrize("n_labels", [2, 4])
def test_every_figure_is_scikit_learn_s(n_labels):
    codes, scored, calibration, answers = judged(n_labels)
    said, is_binary = answers.predicted, n_labels == 2
    truth = codes if is_binary else np.eye(n_labels)[codes]
    scores = scored[0] if is_binary else scored.T
    interval = binomtest(int((said == codes).sum()), len(codes)).proportion_ci(method="wilson")
    found = answers.quality()
    assert found.pop("confusion") == metrics.confusion_matrix(codes, said).tolist()
    assert (found.pop("labels"), found.pop("positive_label")) == (
        list(range(n_labels)),
        1 if is_binary else None,
    )
    rates = [[one[k] for one in found["per_label"]] for k in ("precision", "recall", "f1", "count")]
    np.testing.assert_allclose(rates, metrics.precision_recall_fscore_support(codes, said))
    del found["per_label"], found["copies"]
    assert found.pop("accuracy_interval") == pytest.approx(list(interval))
    assert found == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(codes, said),
            "baseline_accuracy": (codes == 0).mean(),
            "balanced_accuracy": metrics.balanced_accuracy_score(codes, said),
            "f1": metrics.f1_score(codes, said, average="binary" if is_binary else "macro"),
            "roc_auc": metrics.roc_auc_score(truth, scores),
            "average_precision": metrics.average_precision_score(truth, scores),
            "log_loss": metrics.log_loss(codes, calibration.probabilities(scored)),
        }
    )


def test_the_probabilities_are_the_true_ones_where_those_are_known():
    _, _, calibration, _ = judged(2, count=50_000)
    scores = np.array([-2.0, 0.0, 1.0])
    logits = 1.5 * (scores + 0.25) + np.log(1 / 2)
    expected = 1 / (1 + np.exp(-logits))
    assert calibration.probabilities(scores[None])[:, 1] == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    ("name", "measure"),
    [("f1", metrics.f1_score), ("balanced_accuracy", metrics.balanced_accuracy_score)],
)
def test_no_cut_beats_the_one_that_maximizes(name, measure):
    codes, (scores,), _, answers = judged(2, Threshold(maximize=name))
    best = max(measure(codes, scores >= cut) for cut in np.unique(scores))
    assert answers.quality()[name] == pytest.approx(best)


def test_a_least_recall_or_precision_is_met_and_only_just():
    codes, (scores,), calibration, answers = judged(2, Threshold(min_recall=0.9))
    assert metrics.recall_score(codes, answers.predicted) >= 0.9
    assert metrics.recall_score(codes, scores > calibration.cut + 0.1) < 0.9
    codes, (scores,), calibration, answers = judged(2, Threshold(min_precision=0.8))
    assert metrics.precision_score(codes, answers.predicted) >= 0.8
    assert metrics.precision_score(codes, scores > calibration.cut - 0.1) < 0.8


def test_a_given_probability_is_the_threshold():
    _, scored, calibration, answers = judged(2, Threshold(probability=0.3))
    assert calibration.threshold == pytest.approx(0.3)
    assert (answers.predicted == (calibration.probabilities(scored)[:, 1] > 0.3)).all()


def test_a_strong_or_constant_column_of_a_sorted_file_is_no_leak():
    classes = np.repeat([0, 1], 300)
    strong = 3 * classes + np.random.default_rng(0).normal(size=600)
    assert telling_column(np.column_stack([np.ones(600), strong]), classes) is None


@pytest.mark.parametrize("n_labels", [2, 3, 7, 8, 20])
def test_probabilities_have_the_bits_of_the_plain_softmax(n_labels):
    scored = np.random.default_rng(0).normal(size=(n_labels, 500))
    calibration = Calibration(list(range(n_labels)), [1.0] * n_labels, [0.0] * n_labels)
    shifted = scored.T.copy() - scored.max(axis=0)[:, None]
    plain = np.exp(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))
    assert calibration.probabilities(scored).tolist() == plain.tolist()


@pytest.mark.parametrize("n_labels", [2, 3, 7, 8, 150])
def test_a_row_alone_gets_the_probabilities_that_it_gets_among_others(n_labels):
    generator = np.random.default_rng(0)
    positives = [1] if n_labels == 2 else list(range(n_labels))
    slopes, offsets = generator.random(len(positives)) * 9, generator.normal(size=n_labels)
    calibration = Calibration(positives, slopes.tolist(), offsets.tolist())
    scored = generator.uniform(-1, 1, (len(positives), 90)) * np.repeat([0.1, 30, 1e308], 30)
    alone = [calibration.probabilities(one[:, None])[0].tolist() for one in scored.T]
    assert alone == calibration.probabilities(scored).tolist()


@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize("threshold", [None, Threshold(min_recall=0.8), Threshold(maximize="f1")])
def test_a_weight_counts_as_that_many_copies(n_labels, threshold):
    codes, scored, _, plain = judged(n_labels)
    weights = np.random.default_rng(0).integers(1, 5, len(codes)) * (1 + 3 * (codes == 1))
    calibrator = Calibrator(plain.classes, plain.classes.positives, threshold)
    found = []
    for rows, worth in ((np.arange(600), weights), (np.arange(600).repeat(weights), 1)):
        grouping = Grouping(rows, np.ones(len(rows)) * worth)
        given = ScoredRows(codes[rows], scored[:, rows], grouping.weights)
        found.append(given.answers(plain.classes, calibrator.fit(given), grouping).quality())
    weighted, copied = found
    assert weighted["confusion"] == copied["confusion"]
    for name in (*Metric, "baseline_accuracy"):
        assert weighted[name] == pytest.approx(copied[name], abs=1e-4), name
    assert weighted["accuracy_interval"] == pytest.approx(copied["accuracy_interval"], abs=0.005)


@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize("wild", [-1e5, 1e3, 1e200])
def test_one_wild_score_changes_no_other_probability(n_labels, wild):
    codes, scored, calibration, answers = judged(n_labels)
    spoiled = scored.copy()
    spoiled[:, 0] = wild
    calibrator = Calibrator(answers.classes, answers.classes.positives)
    found = calibrator.fit(ScoredRows(codes, spoiled, np.ones(len(codes))))
    assert found.probabilities(scored) == pytest.approx(calibration.probabilities(scored), abs=0.01)


@pytest.mark.parametrize("n_folds", [1, 5])
def test_held_out_noise_gains_nothing_from_being_calibrated(n_folds):
    generator, classes = np.random.default_rng(0), Classes.of(list(range(8)), list(range(8)))
    calibrator, folds = Calibrator(classes, classes.positives), np.arange(80) * n_folds // 80
    draws = (
        ScoredRows(np.arange(80) % 8, generator.normal(size=(8, 80)), np.ones(80))
        for _ in range(30)
    )
    accuracies = [
        calibrator.answers_unseen(rows, Grouping.plain(80), folds, False).accuracy for rows in draws
    ]
    # Three deviations of 2,400 guesses.
    assert np.mean(accuracies) == pytest.approx(1 / 8, abs=0.02)


@pytest.mark.parametrize(("n_folds", "is_in_order"), [(1, False), (5, False), (1, True), (5, True)])
@pytest.mark.parametrize("metric", [Metric.F1, Metric.BALANCED_ACCURACY])
def test_a_figure_is_not_flattered_by_the_threshold_that_maximizes_it(metric, n_folds, is_in_order):
    generator, classes = np.random.default_rng(0), Classes.of([0, 1], [1])
    calibrator = Calibrator(classes, [1], Threshold(maximize=metric.value), are_logits=True)

    def draw(count):
        codes = 1 * (np.arange(count) % 5 == 0)
        scored = codes * 1.5 - 1 + generator.normal(size=(1, count))
        return ScoredRows(codes, scored, np.ones(count)), Grouping.plain(count)

    folds, gaps = np.arange(100) * n_folds // 100, []
    for _ in range(200):
        rows, grouping = draw(100)
        told = calibrator.answers_unseen(rows, grouping, folds, is_in_order)
        recall, alarms = norm.sf(calibrator.fit(rows).cut - np.array([0.5, -1]))
        f1, balanced = 2 * recall / (1 + recall + 4 * alarms), (recall + 1 - alarms) / 2
        gaps.append(told.figure(metric) - (f1 if metric == Metric.F1 else balanced))
    # The rows that chose the threshold give about 0.05 too much.
    assert -0.06 < np.mean(gaps) < 0.02


@pytest.mark.parametrize("is_in_order", [False, True])
@pytest.mark.parametrize("threshold", [None, Threshold(min_recall=0.9), Threshold(maximize="f1")])
def test_a_label_with_one_held_out_row_is_still_answered(threshold, is_in_order):
    classes, codes = Classes.of([0, 1], [1]), np.array([0, 0, 0, 0, 0, 1])
    rows = ScoredRows(codes, np.array([[-3.0, -2, -2, -3, -3, 3]]), np.ones(6))
    answers = Calibrator(classes, [1], threshold).answers_unseen(
        rows, Grouping.plain(6), np.zeros(6, int), is_in_order
    )
    assert answers.accuracy == 1
