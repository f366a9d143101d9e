"""What makes two commands the same run."""

from collections.abc import Iterator
from typing import Any, Literal

from cip.answer.templates import TEMPLATES
from cip.config import Pipeline, TargetSettings
from cip.errors import CipError
from cip.extract.version import extractor_version
from cip.models.hosted.presets import public_url
from cip.models.hub import model_version
from cip.score.version import scorer_version
from cip.store.layout import Manifest, Results

Kind = Literal["run", "score"]
_SAMPLING = {"provider", "model", "base_url", "temperature", "seed", "max_output_tokens"}
_SEARCHING = {"provider", "path", "url", "results", "max_queries", "replay", "store"}


class ChangedRunError(CipError):
    """The folder's run was started with another input or other settings."""


def identity_of(pipeline: Pipeline, kind: Kind) -> dict[str, Any]:
    """Only what the command uses is in it, so a later one may add a target or a method."""
    identity: dict[str, Any] = {"scorer": scorer_version(pipeline.scorer)}
    identity["store"] = pipeline.store.model_dump()
    if kind == "score":
        return identity
    methods = set(pipeline.methods)
    identity["targets"] = {target.name: _target(target) for target in pipeline.targets}
    identity["prompts"] = {m: pipeline.prompts.get(m, TEMPLATES[m]) for m in pipeline.methods}
    if pipeline.refines:
        identity["extractor"] = extractor_version(pipeline.extractor)
    if pipeline.refines or "reactive" in methods:
        identity["search"] = without_secrets(pipeline.search.model_dump(include=_SEARCHING))
    if "rag" in methods:
        identity["rag"] = pipeline.rag.model_dump() | {
            "embedder": model_version(pipeline.rag.embedder)
        }
    return identity


def _target(target: TargetSettings) -> dict[str, Any]:
    sampling = without_secrets(target.model_dump(include=_SAMPLING))
    return sampling | ({"model": model_version(target.model)} if target.in_process else {})


def without_secrets(settings: Any) -> Any:
    """An address can carry a password or a key."""
    if isinstance(settings, list):
        return [without_secrets(item) for item in settings]
    if not isinstance(settings, dict):
        return settings
    return {
        key: public_url(value) if key in ("url", "base_url") and value else without_secrets(value)
        for key, value in settings.items()
    }


def run_to_resume(results: Results, kind: Kind, identity: dict[str, Any]) -> Manifest | None:
    """The latest run with this identity. None if the folder has no run of this kind yet."""
    earlier = [m for m in results.manifests() if m.kind == kind and m.rescored_from is None]
    for manifest in reversed(earlier):
        if continues(manifest, identity):
            return manifest
    if earlier:
        raise changed(results, "; ".join(_changes(earlier[-1].identity, identity)))
    return None


def continues(manifest: Manifest, identity: dict[str, Any]) -> bool:
    return not any(_changes(manifest.identity, identity))


def changed(results: Results, what: str) -> ChangedRunError:
    return ChangedRunError(
        f"This is not the run in {results.path}: {what}. "
        "Add --new to start another run beside it, or choose another --output."
    )


def extended(stored: dict[str, Any], identity: dict[str, Any]) -> dict[str, Any]:
    return stored | {name: stored.get(name, {}) | section for name, section in identity.items()}


def _changes(before: dict[str, Any], after: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key in (key for key in before if key in after):
        old, new = before[key], after[key]
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _changes(old, new, f"{prefix}{key}.")
        elif old != new:
            short = len(str(old) + str(new)) < 160
            yield f"{prefix}{key} " + (f"was {old!r} and is now {new!r}" if short else "changed")
