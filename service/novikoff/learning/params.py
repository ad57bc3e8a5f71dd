"""A run's parameters, each declared once.

The request's validation, its OpenAPI description, the flags of `novikoff train` and the stored
form all follow from `Params`.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NewType, Self, TypedDict, TypeVar

T = TypeVar("T")

RuleName = NewType("RuleName", str)
"""A key of `rules.RULES`."""
Label = str | int | float | bool
ClassWeight = Literal["balanced"] | dict[str, float]
InitialWeights = list[float] | list[list[float]]
InitialBias = float | list[float]
Directions = dict[str, Literal["up", "down"]]
ColumnNames = list[str]


class Order(StrEnum):
    CYCLIC = "cyclic"
    SHUFFLE = "shuffle"
    RANDOM_MISTAKE = "random_mistake"


class PredictorKind(StrEnum):
    LAST = "last"
    POCKET = "pocket"
    BEST_EPOCH = "best_epoch"
    AVERAGED = "averaged"


class SolverKind(StrEnum):
    AUTO = "auto"
    COORDINATE = "coordinate"
    NEWTON = "newton"
    STREAMING = "streaming"


class Copies(StrEnum):
    """Whether identical rows stay on one side of a split."""

    AUTO = "auto"
    TOGETHER = "together"
    APART = "apart"


class KernelType(StrEnum):
    LINEAR = "linear"
    POLYNOMIAL = "polynomial"
    RBF = "rbf"


KERNEL_SETTINGS = {
    KernelType.LINEAR: (),
    KernelType.POLYNOMIAL: ("gamma", "coef0", "degree"),
    KernelType.RBF: ("gamma",),
}


@dataclass(frozen=True)
class Kernel:
    """x·x′, (gamma·x·x′ + coef0)^degree, or exp(−gamma‖x − x′‖²)."""

    type: KernelType = KernelType.LINEAR
    gamma: float = 1.0
    coef0: float = 1.0
    degree: int = 2

    @property
    def is_linear(self) -> bool:
        return self.type == KernelType.LINEAR

    def roundings(self, width: int) -> int:
        """Bound the error of a computed K(x, x′), in units of 2⁻⁵²·√(K(x, x)·K(x′, x′))."""
        return (width + 8) * (self.degree if self.type == KernelType.POLYNOMIAL else 1)

    def to_json(self) -> dict[str, str | float]:
        """Give only the settings that its type has. Bounds are looked up by this form."""
        settings = {name: getattr(self, name) for name in KERNEL_SETTINGS[self.type]}
        return {"type": str(self.type), **settings}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "type": KernelType(stored["type"])})


LINEAR = Kernel()
MOST_LANDMARKS = 2000
MOST_PAIRS = 100
MOST_FOLDS = 20


@dataclass(frozen=True)
class _Choice:
    """A parameter that is an object, of whose fields only some are set."""

    def to_json(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Validation(_Choice):
    """It has exactly one of `fraction`, `folds` and `dataset_id`."""

    fraction: float | None = None
    folds: int | None = None
    dataset_id: str | None = None
    split: Literal["stratified", "last"] | None = None
    copies: Literal["auto", "together", "apart"] | None = None
    refit: bool | None = None
    """Whether a `fraction` is one fold, so that the run itself trains on all rows."""

    @property
    def holds_rows_out(self) -> bool:
        """Whether there are rows that the run's own weights never see."""
        return self.folds is None and not self.refit


class Costs(TypedDict):
    """What each kind of error costs. A right answer costs nothing."""

    false_positive: float
    false_negative: float


@dataclass(frozen=True)
class Threshold(_Choice):
    """It has exactly one of its fields."""

    maximize: Literal["f1", "balanced_accuracy"] | None = None
    min_recall: float | None = None
    min_precision: float | None = None
    probability: float | None = None
    costs: Costs | None = None

    @property
    def is_chosen(self) -> bool:
        """Whether the held-out rows choose it."""
        return self.probability is None


@dataclass(frozen=True)
class Declaration:
    """What is known of a parameter beside its type and its default."""

    description: str
    above: float | None = None
    least: int | None = None
    most: int | None = None
    refusal: str | None = None
    """If set, a rule takes the parameter only if it lists it, and any other rule answers this.

    It may name the run's `{algorithm}`, and the `{takers}` of the parameter.
    """
    inherited: bool = True
    """Whether a continued run must keep the value of the run that it continues."""
    in_lists: bool = True
    """Whether it is small enough to be shown in a list of runs."""


def _declare(default: T, description: str, **facts: Any) -> T:
    return field(default=default, metadata={"declaration": Declaration(description, **facts)})


@dataclass(frozen=True)
class Params:
    algorithm: RuleName = _declare(RuleName("perceptron"), "The rule.")
    learning_rate: float | None = _declare(
        None,
        "By default 1. For ADALINE it is 1/(2R²) over the largest weight of a row, which a "
        "worker fills in. A higher one can diverge.",
        above=0,
        refusal="Algorithm {algorithm} has no learning rate. Omit learning_rate.",
    )
    fit_bias: bool = _declare(True, "If false, b stays 0.")
    max_epochs: int = _declare(1000, "Counted from the very start.", least=1, inherited=False)
    max_seconds: float = _declare(
        3600.0,
        "Training time. The step at which it runs out is not reproducible. A streamed run "
        "checks it between passes.",
        above=0,
        inherited=False,
    )
    positive_label: Label | None = _declare(
        None,
        "Take just this label against the rest. Of two labels, a sweep or a run with a "
        "threshold takes the rarer by default.",
    )
    order: Order = _declare(
        Order.CYCLIC,
        "How rows are visited. For soft_margin, shuffle. `random_mistake` draws each step's "
        "row from those that are wrong.",
    )
    seed: int = _declare(0, "For random orders, landmarks and splits.", least=0, most=2**63 - 1)
    kernel: Kernel = _declare(
        LINEAR,
        "For the dual form, or with landmarks. By default linear.",
        refusal="A kernel needs algorithm {takers}, not {algorithm}, or else landmarks. Change "
        "algorithm, add landmarks or omit kernel.",
    )
    landmarks: int | None = _declare(
        None,
        "With a kernel, train on this many Nyström features: a curved boundary at linear "
        "cost. It stops at fewer if those explain all rows. With curves, they stand beside "
        "the curves.",
        least=1,
        most=MOST_LANDMARKS,
    )
    curves: bool = _declare(
        False, "Give each column of numbers a curve in place of a weight, and pool rare categories."
    )
    pairs: int = _declare(
        0,
        "With curves, the most pairs of columns that get a term. It takes only those that the "
        "rows give evidence for, among the 64 columns that matter most, and fewer past about "
        "2,250 features.",
        least=0,
        most=MOST_PAIRS,
    )
    monotone: Directions | None = _declare(
        None,
        "With curves, `up` or `down` for some columns: the positive label's score never moves "
        "the other way along them. It takes logistic, and two labels or a positive_label.",
    )
    use: ColumnNames | None = _declare(None, "The dataset's optional columns to train on too.")
    word_pair_weight: float = _declare(
        1.0, "In a text, how much a pair of words counts beside a word.", above=0, most=1
    )
    predictor: PredictorKind = _declare(
        PredictorKind.LAST,
        "Which weights the run predicts with. `pocket` takes the step with the fewest errors, "
        "at up to a pass over the rows for each step. `best_epoch` looks only at the ends of "
        "epochs, and `averaged` takes the mean. The steps stay the same.",
    )
    standardize: bool = _declare(
        False,
        "Bring each feature to mean 0 and deviation 1. Trace and bound are in those units. A "
        "constant column becomes zeros. Categories stay 0 or 1 past NOVIKOFF_MAX_CELLS, or "
        "for soft_margin and logistic past 5,000,000 cells.",
    )
    tolerance: float | None = _declare(
        None,
        "For soft_margin, the duality gap over the primal; 0.001. For logistic, that gap; 1e-6. "
        "For ADALINE, the change in its error; 1e-6.",
        least=0,
        refusal="Only algorithm {takers} stops on a tolerance; {algorithm} stops on an epoch with "
        "no update. Omit tolerance.",
    )
    cost: float | None = _declare(
        None,
        "For soft_margin, logistic and passive_aggressive, how dear a row's loss is; 1 by default.",
        above=0,
        refusal="Only algorithm {takers} has a cost, and {algorithm} has none. Omit cost.",
    )
    solver: SolverKind | None = _declare(
        None,
        "For soft_margin and logistic. `newton` takes a few steps over all rows, and "
        "`coordinate`, for soft_margin alone, steps row by row. By default `auto`, which is "
        "`newton` unless order, predictor or patience is given. On a large table it is "
        "`streaming`, which reads the rows a part at a time.",
        refusal="Only algorithm {takers} has a solver, and {algorithm} has none. Omit solver.",
    )
    class_weight: ClassWeight | None = _declare(
        None,
        "Multiplies each step by its row's label: balanced, or a weight for each label's "
        "text. Labels that it leaves out weigh 1. `balanced` is rows ÷ (labels × the label's "
        "rows), where a rest counts as one label.",
    )
    validation: Validation | None = _declare(
        None, "Measure the run on rows that it has not seen, and calibrate its probabilities."
    )
    patience: int | None = _declare(
        None,
        "With held-out rows, stop after this many epochs without gain, and keep the best "
        "epoch. It goes by the signs of the scores, and counts errors by their class weights.",
        least=1,
    )
    threshold: Threshold | None = _declare(
        None,
        "With validation, and two labels or a positive_label: how to choose when to answer "
        "the positive one.",
    )
    initial_weights: InitialWeights | None = _declare(
        None,
        "One list for all classifiers, or one for each. A list has a weight for each encoded "
        "feature.",
        in_lists=False,
    )
    initial_bias: InitialBias | None = _declare(
        None, "One number for all classifiers, or one for each.", in_lists=False
    )
    continue_from: str | None = _declare(
        None,
        "A finished run to go on from. Only caps, name and dataset may differ, and "
        "max_seconds counts afresh. Another dataset begins a new trace, and may have its own "
        "validation, without folds, and its own patience and threshold. It must have the same "
        "columns and no new label, but sparse rows may bring new features.",
        inherited=False,
    )

    @property
    def has_own_features(self) -> bool:
        """Whether the run's features are others than any run of the dataset has."""
        return bool(self.landmarks or self.curves or self.use or self.word_pair_weight != 1)

    @property
    def is_streamed(self) -> bool:
        return self.solver == SolverKind.STREAMING

    @property
    def error_costs(self) -> Costs | None:
        return self.threshold.costs if self.threshold else None

    @property
    def rule_kernel(self) -> Kernel:
        """The kernel that the rule itself works with. Landmarks put it into the features."""
        return LINEAR if self.landmarks else self.kernel

    def to_json(self) -> dict[str, object]:
        return {
            name: value.to_json() if isinstance(value, Kernel | _Choice) else value
            for name, value in vars(self).items()
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Read the stored form. A parameter that it lacks has its default.

        >>> params = Params.from_json({"order": "shuffle"})
        >>> params.order, params.max_epochs
        (<Order.SHUFFLE: 'shuffle'>, 1000)
        """
        return cls(**{name: _typed(name, value) for name, value in stored.items()})


_CHOICES = {"validation": Validation, "threshold": Threshold}


def _typed(name: str, value: Any) -> Any:
    default = getattr(Params, name)
    if isinstance(default, Kernel):
        return Kernel.from_json(value)
    if name in _CHOICES and value is not None:
        return _CHOICES[name](**value)
    return type(default)(value) if isinstance(default, StrEnum) else value


DECLARATIONS: dict[str, Declaration] = {
    one.name: one.metadata["declaration"] for one in dataclasses.fields(Params)
}
