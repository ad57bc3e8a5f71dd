"""Delete the counters of deleted models. Any process may add to them for a moment afterwards."""

import sqlalchemy as sa

from novikoff.context import Context
from novikoff.db.counters import Counter
from novikoff.serving import ModelName

_AT_ONCE = 500


def delete_counters_of_deleted_models(context: Context) -> None:
    of_models = Counter.name.startswith("model_")
    with context.database.read() as session:
        models = session.scalars(sa.select(ModelName).where(ModelName.run_id.is_not(None)))
        living = {one.counter_labels for one in models}
        stored = session.scalars(sa.select(Counter.labels).where(of_models).distinct())
        dead = [labels for labels in stored if tuple(labels.split()[:2]) not in living]
    for start in range(0, len(dead), _AT_ONCE):
        some = Counter.labels.in_(dead[start : start + _AT_ONCE])
        with context.database.write() as session:
            session.execute(sa.delete(Counter).where(of_models, some))
