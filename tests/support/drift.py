"""Trials of drift: train on some rows of a table, and send the others, changed or as they are."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset
from novikoff.ingest.categories import UNSEEN
from novikoff.learning.cells import parts_of, with_texts
from novikoff.predicting.drift import count_rows, drifted_columns, find_drift
from novikoff.predicting.model import Model
from novikoff.predicting.oddities import row_warnings
from novikoff.runs import Alignment, view_for
from novikoff.serving.loading import encoding_for, load_model
from novikoff.settings import Settings

HELD_OUT = 0.3
NEW_SHARE = 0.2
CHANGES = ("times 100", "shifted by a deviation", "gone missing", "a new common category")


@dataclass
class Trial:
    model: Model
    fresh: object
    """Rows that the model has never seen."""
    random: np.random.Generator

    @classmethod
    def of(cls, server, dataset, seed=0, **params):
        api, random = server.api, np.random.default_rng([1, seed])
        held = np.flatnonzero(random.random(dataset["n_rows"]) < HELD_OUT)
        kept = api.revise(dataset["id"], drop_rows=held.tolist())
        run = api.train(kept["id"], **params)
        assert run["status"] == "succeeded", run["error"]
        context = Context(Settings(database_url=server.database_url))
        model = load_model(context, run["id"])
        whole = view_for(context.database.load(Dataset, dataset["id"]), model.encoding)
        alignment = Alignment.of(whole, encoding_for(model, whole), whole.label_values)
        fresh = alignment.apply(context.instance(Blocks).whole(whole).take(held)).cells
        context.database.engine.dispose()
        return cls(model, fresh, random)

    def batch(self, size):
        """Where the fresh rows are too few, some come more than once."""
        count = self.fresh.shape[0]
        return self.fresh[self.random.choice(count, size, replace=size > count)]

    def drifted(self, cells):
        counts = count_rows(self.model, cells, self.model.scores(cells))
        return set(drifted_columns(find_drift(self.model, counts)))

    def far_share(self):
        messages, places = row_warnings(self.model, self.fresh)
        is_far = np.array(["far outside" in one or "no known word" in one for one in messages])
        return is_far[places].mean()

    def columns_for(self, change):
        """Give the columns in which the change makes a difference to most rows, or to 1 in 10."""
        columns, numbers = self.model.columns, _dense(parts_of(self.fresh)[0])
        present = ~np.isnan(numbers)
        if change == "gone missing":
            return [] if columns.sparse else np.flatnonzero(present.mean(axis=0) > 0.1).tolist()
        if change == "a new common category":
            return list(columns.categories)
        is_set = (present & (numbers != 0)).mean(axis=0) > 0.1
        varies = np.fmax.reduce(numbers) > np.fmin.reduce(numbers)
        return [at for at in np.flatnonzero(is_set & varies).tolist() if columns.holds_numbers(at)]

    def is_named(self, change, column, size):
        numbers, texts = parts_of(self.batch(size))
        numbers = _dense(numbers)
        if change == "times 100":
            numbers[:, column] *= 100
        elif change == "shifted by a deviation":
            deviation = np.nanstd(_dense(parts_of(self.fresh)[0])[:, column])
            numbers[:, column] += self.random.choice([-1, 1]) * deviation
        elif change == "a new common category":
            numbers[self.random.random(size) < NEW_SHARE, column] = UNSEEN
        elif column in texts:
            texts[column][:] = ""
        else:
            numbers[:, column] = np.nan
        cells = csr_array(numbers) if self.model.columns.sparse else with_texts(numbers, texts)
        return self.model.columns.name(column) in self.drifted(cells)


def _dense(numbers):
    return numbers if isinstance(numbers, np.ndarray) else numbers.toarray()


def customers(count, seed=0, cents=1):
    """Give rows of a year, a charge and a plan, and their labels."""
    random = np.random.default_rng(seed)
    years, charges = random.integers(2007, 2010, count), random.uniform(20, 120, count).round(2)
    plans = random.choice(["basic", "plus", "pro"], count, p=[0.6, 0.3, 0.1])
    labels = np.where(charges + random.normal(0, 20, count) > 80, "left", "stayed")
    rows = zip(years.tolist(), (charges * cents).tolist(), plans.tolist(), strict=True)
    return list(map(list, rows)), labels.tolist()


def as_csv(header, *columns):
    lines = (",".join(map(str, cells)) for cells in zip(*columns, strict=True))
    return "\n".join([header, *lines]).encode()


def customers_csv(count=600, **options):
    rows, labels = customers(count, **options)
    return as_csv("year,charge,plan,label", *zip(*rows, strict=True), labels)


def notes_csv(count=600):
    """Most of its words are rare, and half say nothing, so a model learns its rows by heart."""
    random = np.random.default_rng(0)
    labels = random.random(count) < 0.3
    words = random.zipf(1.2, (count, 8)) % 5000
    notes = [
        " ".join(["the", *(f"w{n}" for n in row), "angry" if label and row[0] % 2 else "okay"])
        for row, label in zip(words.tolist(), labels, strict=True)
    ]
    return as_csv("note,label", notes, labels)
