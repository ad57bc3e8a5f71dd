"""A worker of release 0.2.0 that stores a checkpoint after each step of a job, and halts it midway.

The release's own interpreter runs this file. To catch several jobs half done by their timing, each
would need seconds of work, and could still end too soon on a fast machine.
"""

import threading
from contextlib import contextmanager


def is_midway(row):
    from novikoff.validation import Folds

    match row.__tablename__:
        case "runs" if row.params.validation:
            return bool(row.folds_blob) and Folds.unpack(row.folds_blob).finished.any()
        case "runs":
            return any(one.updates for one in row.classifiers)
        case "sweeps":
            return bool(row.ranking and row.folds_blob and row.unpack_folds()[1])
        case "evaluations":
            return row.evaluated_rows > 0
    return False


def main():
    from novikoff import cli  # noqa: I001 (some of these exist only in that release)
    from novikoff.evaluations import job as evaluating
    from novikoff.jobs.model import Claim
    from novikoff.jobs.pacing import Pacing
    from novikoff.sweeps import job as sweeping
    from novikoff.training import job as training
    from novikoff.training import validating
    from novikoff.validation import cross_validation

    write = Claim.write

    @contextmanager
    def write_and_halt(claim):
        with write(claim) as session:
            yield session
        if is_midway(claim.row):
            threading.Event().wait()

    Claim.write, Pacing.is_due = write_and_halt, lambda _: True
    training.CHECKPOINT_SECONDS = validating.TURN_SECONDS = sweeping.TURN_SECONDS = 0
    # With no time at all, an evaluation would count no rows.
    evaluating.TURN_SECONDS = 0.002
    cross_validation.usable_cores = lambda: 1
    cli.main(["worker"])


if __name__ == "__main__":
    main()
