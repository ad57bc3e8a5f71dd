"""A REST service that trains perceptrons and can show its work.

In Python, `Classifier`, `Client` and `load` are public, and every module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Classifier", "Client", "load"]

if TYPE_CHECKING:
    from novikoff.sdk.classifier import Classifier
    from novikoff.sdk.client import Client
    from novikoff.sdk.loaded import load
else:
    # Each is imported when it is first used, since every command and every worker imports this.
    _MODULES = {"Classifier": "classifier", "Client": "client", "load": "loaded"}

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'novikoff' has no attribute {name!r}")
        return getattr(import_module(f"novikoff.sdk.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
