"""The runs whose rows a run's weights were built on."""

from sqlalchemy.orm import Session

from novikoff.runs.tables import Run


def lineage(session: Session, run: Run) -> list[Run]:
    """Give the run and those that it continues, the oldest first, back to one that began afresh.

    If one of them has been deleted the list begins after it, with a run that lacks `own_encoding`.
    """
    runs = [run]
    while not runs[-1].own_encoding:
        parent = session.get(Run, runs[-1].params.continue_from or "")
        if parent is None or parent.hidden_since:
            break
        runs.append(parent)
    return runs[::-1]
