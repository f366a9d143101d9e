"""Causal prompting and claim-level scoring for LLM answers over long documents.

The names in `__all__` are the public Python interface. Every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cip.errors import CipError, RunStoppedError

if TYPE_CHECKING:
    from cip.api.batch import Run, apply, run
    from cip.api.engine import Engine
    from cip.api.results import Answer, Claim, Edge, Passage, Refined, Score

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "CipError",
    "Claim",
    "Edge",
    "Engine",
    "Passage",
    "Refined",
    "Run",
    "RunStoppedError",
    "Score",
    "apply",
    "run",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'cip' has no attribute {name!r}")
    home = {"Engine": "engine", "Run": "batch", "apply": "batch", "run": "batch"}
    return getattr(import_module(f"cip.api.{home.get(name, 'results')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
