"""Show a sweep together with its best run."""

from novikoff.context import Context
from novikoff.errors import counted, quoted
from novikoff.jobs.tables import PENDING, Status
from novikoff.learning.validation.figures import Metric
from novikoff.runs import HEAVIEST, WITH_ENCODING, WITH_PREDICTORS, Run, heaviest_weights
from novikoff.sweeps.schemas import SweepSummary, SweepView
from novikoff.sweeps.tables import HeavyFeature, Sweep
from novikoff.web.records import shown


def sweep_summary(sweep: Sweep) -> SweepSummary:
    return shown(SweepSummary, _arranged(sweep))


def sweep_view(context: Context, sweep: Sweep) -> SweepView:
    ranked = sweep.ranking
    order = ranked + [at for at in range(len(sweep.candidates)) if at not in ranked]
    more = {
        "candidates": [sweep.candidates[at] for at in order],
        "heaviest_features": _of_best_run(context, sweep) or sweep.heaviest,
    }
    return shown(SweepView, _arranged(sweep) | more)


def heaviest_features(
    classifiers: list[str], weights: list[list[tuple[str, float]]]
) -> list[HeavyFeature]:
    found = [
        HeavyFeature(feature=feature, weight=weight, classifier=classifier)
        for classifier, named in zip(classifiers, weights, strict=True)
        for feature, weight in named
    ]
    return sorted(found, key=lambda one: -abs(one["weight"]))[:HEAVIEST]


def _of_best_run(context: Context, sweep: Sweep) -> list[HeavyFeature]:
    if not (sweep.best_run and sweep.best_run.is_trained):
        return []
    run = context.database.load(Run, sweep.best_run.id, *WITH_ENCODING, *WITH_PREDICTORS)
    encoding = run.encoding()
    weights = [heaviest_weights(one.predictor(), encoding) for one in run.classifiers]
    return heaviest_features([one.classifier for one in run.classifiers], weights)


def _arranged(sweep: Sweep) -> dict[str, object]:
    statuses, run = [one["status"] for one in sweep.candidates], sweep.best_run
    finished = statuses.count(Status.SUCCEEDED) + statuses.count(Status.FAILED)
    fields = vars(sweep) | {
        "progress": {"finished": finished, "total": len(statuses), "seconds": sweep.seconds},
        "best_run_id": run and run.id,
        "explanation": _explanation(sweep) if sweep.best_run_id else None,
        "warnings": run.warnings if run else [],
    }
    if run is None:
        return fields
    return fields | {
        "status": Status.RUNNING if run.status in PENDING else run.status,
        "error": run.error and f"The best candidate's run failed. {run.error}",
        "finished_at": run.finished_at,
    }


def _explanation(sweep: Sweep) -> str:
    statuses, best = [one["status"] for one in sweep.candidates], sweep.candidates[sweep.ranking[0]]
    metric, label = Metric(sweep.metric), sweep.base.get("positive_label")
    whose = f" for {quoted(label)}" if metric.is_of_positive_label and label is not None else ""
    folds = "held-out part" if sweep.folds == 1 else counted(sweep.folds, "fold")
    sentences = [
        f"Of {counted(len(sweep.ranking), 'candidate')} on the same "
        f"{folds}, the best has a mean {metric.in_words} of "
        f"{best['mean']:.4g}{whose}."
    ]
    sign = 1 if metric.higher_is_better else -1
    means = [sweep.candidates[at]["mean"] for at in sweep.ranking]
    if any(sign * (mean or 0) > sign * (best["mean"] or 0) for mean in means):
        sentences.append("A harder model did a little better, but by too little to rule out luck.")
    if failed := statuses.count(Status.FAILED):
        sentences.append(f"Another {failed:,} failed; `candidates` says why.")
    if untried := statuses.count(Status.CANCELLED):
        sentences.append(f"The time ran out before {untried:,} more; raise max_seconds for those.")
    if (
        sweep.best_run
        and sweep.best_run.params.max_epochs < sweep.params_of(best["params"]).max_epochs
    ):
        sentences.append(
            "The time cut its folds short, so its run stops as early; raise max_seconds."
        )
    if sweep.best_run and sweep.best_run.explanation:
        sentences.append(sweep.best_run.explanation)
    return " ".join(sentences)
