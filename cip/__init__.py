"""Causal prompting and claim-level scoring for LLM answers over long documents.

The names in `__all__` are the public Python interface. Every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cip.errors import CipError, RunStoppedError

if TYPE_CHECKING:
    from cip.answer.method import Method, Request
    from cip.api.batch import Run, apply, run
    from cip.api.documents import Documents, load
    from cip.api.engine import Engine
    from cip.api.results import Answer, Claim, Edge, Passage, Refined, Score

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "CipError",
    "Claim",
    "Documents",
    "Edge",
    "Engine",
    "Method",
    "Passage",
    "Refined",
    "Request",
    "Run",
    "RunStoppedError",
    "Score",
    "apply",
    "load",
    "run",
]
_HOMES = {
    "Engine": "api.engine",
    **dict.fromkeys(("Run", "apply", "run"), "api.batch"),
    **dict.fromkeys(("Documents", "load"), "api.documents"),
    **dict.fromkeys(("Method", "Request"), "answer.method"),
}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'cip' has no attribute {name!r}")
    return getattr(import_module(f"cip.{_HOMES.get(name, 'api.results')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
