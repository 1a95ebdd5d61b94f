"""Turn star ratings into scores people can trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truestars.api import evaluate, fit
    from truestars.errors import TruestarsError
    from truestars.evaluation import Evaluation
    from truestars.model import Model, load
    from truestars.rating import Rating
    from truestars.reporting import Report, report

__version__ = "0.1.0"

# Names load on first use, so that scoring one item never waits for Polars or NumPy.
_HOMES = {
    "Evaluation": "evaluation",
    "Model": "model",
    "Rating": "rating",
    "Report": "reporting",
    "TruestarsError": "errors",
    "evaluate": "api",
    "fit": "api",
    "load": "model",
    "report": "reporting",
}
__all__ = [
    "Evaluation",
    "Model",
    "Rating",
    "Report",
    "TruestarsError",
    "evaluate",
    "fit",
    "load",
    "report",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'truestars' has no attribute {name!r}")
    return getattr(import_module(f"truestars.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
