"""What a model tells apart: every label, or the positive one and the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.params import Label


@dataclass(frozen=True)
class Classes:
    names: list[Label | None]
    """In sort order. None is a rest of several labels."""
    of_label: Integers
    """The class of each label."""
    of_choice: Integers
    """The class of each classifier's positive label and, last, of a lone one's no."""

    @classmethod
    def of(cls, labels: Sequence[Label], positives: list[int], has_rest: bool = True) -> Self:
        """Take the places of the classifiers' positive labels. Only a lone one `has_rest`.

        >>> Classes.of(["a", "b", "c"], [2])
        Classes(names=[None, 'c'], of_label=array([0, 0, 1]), of_choice=array([1, 0]))
        """
        if has_rest and len(positives) == 1 and len(labels) > 2:
            is_positive = np.arange(len(labels)) == positives[0]
            return cls([None, labels[positives[0]]], is_positive.astype(int), np.array([1, 0]))
        # Beside booleans, a label that the run never saw may be text.
        keys = [(isinstance(label, str), label) for label in labels]
        order = np.array(sorted(range(len(labels)), key=keys.__getitem__))
        places = order.argsort()
        return cls([labels[code] for code in order], places, places[[*positives, 1 - positives[0]]])

    @property
    def positives(self) -> list[int]:
        return list(self.of_choice[:-1].tolist())

    def likelihoods(self, probabilities: Floats, actual: Integers) -> Floats:
        """Give the probability of each row's class, from those of the first labels."""
        if len(self.names) == probabilities.shape[1] == len(self.of_label):
            return probabilities[np.arange(len(actual)), self.of_label.argsort()[actual]]
        is_own = self.of_label[: probabilities.shape[1]] == actual[:, None]
        likelihoods: Floats = (probabilities * is_own).sum(axis=1)
        return likelihoods
