"""Compile every loop into Numba's cache. The image's build runs this, so no container has to."""

from novikoff.learning.warming import warm_up_reading, warm_up_training


def compile_all() -> None:
    for is_dual in (False, True):
        warm_up_training(is_dual)
        warm_up_reading(is_dual)


if __name__ == "__main__":
    compile_all()
