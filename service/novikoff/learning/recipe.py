"""The choices that, with the rows and the start, decide every step of a run."""

from dataclasses import dataclass
from enum import StrEnum

DEFAULT_TOLERANCE = 1e-6


class Algorithm(StrEnum):
    PERCEPTRON = "perceptron"
    DUAL = "dual"
    BATCH = "batch"
    ADALINE = "adaline"


class Order(StrEnum):
    CYCLIC = "cyclic"
    SHUFFLE = "shuffle"
    RANDOM_MISTAKE = "random_mistake"


class PredictorKind(StrEnum):
    LAST = "last"
    POCKET = "pocket"
    BEST_EPOCH = "best_epoch"
    AVERAGED = "averaged"


class KernelType(StrEnum):
    LINEAR = "linear"
    POLYNOMIAL = "polynomial"
    RBF = "rbf"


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


LINEAR = Kernel()


@dataclass(frozen=True)
class Recipe:
    algorithm: Algorithm = Algorithm.PERCEPTRON
    learning_rate: float = 1.0
    fit_bias: bool = True
    order: Order = Order.CYCLIC
    seed: int = 0
    kernel: Kernel = LINEAR
    predictor: PredictorKind = PredictorKind.LAST
    tolerance: float | None = None
    """None if not given, and ADALINE then takes DEFAULT_TOLERANCE."""

    @property
    def is_dual(self) -> bool:
        return self.algorithm == Algorithm.DUAL

    @property
    def logs_rows(self) -> bool:
        """ADALINE's rows follow from the order, and a batch step has no one row."""
        return self.algorithm in (Algorithm.PERCEPTRON, Algorithm.DUAL)
