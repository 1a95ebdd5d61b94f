"""Turn star ratings into scores people can trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truestars.api import evaluate, fit
    from truestars.errors import TruestarsError
    from truestars.model import Model, load
    from truestars.rating import Rating

__all__ = ["Model", "Rating", "TruestarsError", "evaluate", "fit", "load"]
__version__ = "0.1.0"

# Names load on first use, so that scoring one item never waits for Polars or NumPy.
_HOMES = {"Model": "model", "load": "model", "Rating": "rating", "TruestarsError": "errors"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'truestars' has no attribute {name!r}")
    return getattr(import_module(f"truestars.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
