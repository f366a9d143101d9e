"""Find a model's files: in a folder, in a cache, or on the Hugging Face hub."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from cip.errors import CipError
from cip.models.cache import cache_dir
from cip.records import digest

_WEIGHTS = "*.safetensors"
_WANTED = ["*.json", _WEIGHTS, "*.txt", "*.model", "*.jinja"]
_TOKENIZER = ["tokenizer.json"]


def model_folder(name: str) -> Path:
    """Download on first use. A model that is already here needs no network."""
    return _folder(name, tuple(_WANTED), _WEIGHTS)


def tokenizer_file(name: str) -> Path:
    return _folder(name, tuple(_TOKENIZER), _TOKENIZER[0]) / _TOKENIZER[0]


def copy_name(name: str) -> str:
    """Return where `cip download` puts a model, inside the folder that becomes the cache."""
    return f"models/{name.replace('/', '--')}"


def own_folder(name: str, needed: str) -> Path | None:
    """Return the folder that `name` is, or its copy in the cache."""
    copy = cache_dir() / copy_name(name)
    return Path(name) if Path(name).is_dir() else copy if any(copy.glob(needed)) else None


def is_here(name: str) -> bool:
    return bool(own_folder(name, _WEIGHTS) or _downloaded(name, _WANTED, _WEIGHTS))


@cache
def _folder(name: str, patterns: tuple[str, ...], needed: str) -> Path:
    folder = (
        own_folder(name, needed) or _downloaded(name, patterns, needed) or _download(name, patterns)
    )
    if not any(folder.glob(needed)):
        raise CipError(f"The model {name} has no {needed} file. Choose one that has.")
    return folder


def _snapshot(name: str, patterns: Sequence[str], **options: Any) -> Path:
    from huggingface_hub import snapshot_download

    return Path(
        snapshot_download(name, allow_patterns=list(patterns), ignore_patterns=["*/*"], **options)
    )


def _downloaded(name: str, patterns: Sequence[str], needed: str) -> Path | None:
    try:
        folder = _snapshot(name, patterns, local_files_only=True)
    except (OSError, ValueError):
        return None
    return folder if any(folder.glob(needed)) else None


def _download(name: str, patterns: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        # A mirror of the hub may list one commit as the newest and hold the files of another.
        commit = Path(hf_hub_download(name, "config.json")).parent.name
        return _snapshot(name, patterns, revision=commit)
    except Exception as error:
        raise CipError(
            f"The model {name!r} is not a folder here and could not be downloaded "
            f"({type(error).__name__}). Check its name and the network; a gated model "
            "needs HF_TOKEN, and a machine with no network `cip download`."
        ) from error


@cache
def weights_digest(folder: Path) -> str:
    """Return a version for a model or adapter that is the same wherever its files are copied."""
    hashed = hashlib.sha256()
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("calibration.json")]):
        size = path.stat().st_size
        with path.open("rb") as file:
            # Samples stand for a large file; any training changes nearly every byte.
            for offset in range(0, size, max(size // 64, 1 << 16)):
                file.seek(offset)
                hashed.update(file.read(1 << 16))
    return hashed.hexdigest()[:12]


def conversion_key(model: str, adapter: Path | None, *more: object) -> str:
    """Name a converted model by all that shapes it, so that a stale one is never opened."""
    folder = model_folder(model)
    files = sorted(folder.glob("*.json")) + (sorted(adapter.glob("adapter_*")) if adapter else [])
    contents = [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
    # The weights may have been trained since this process last looked.
    return digest(weights_digest.__wrapped__(folder), contents, adapter is None, *more)


def model_version(name: str) -> str:
    return f"{name}@{weights_digest(model_folder(name))}"
