"""Look an installation over. Nothing is downloaded, and no target is called."""

import os
import platform
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module, metadata
from tempfile import TemporaryFile
from typing import Literal

from cip import __version__
from cip.config import Pipeline
from cip.errors import CipError, describe
from cip.models.cache import cache_dir
from cip.models.hub import is_here
from cip.running.models import needed_models
from cip.text.parser import parser_is_here

State = Literal["ok", "note", "FAIL"]
Outcome = tuple[State, str]
_LIBRARIES = ("torch", "transformers", "ctranslate2", "spacy", "ray", "duckdb", "pyarrow")
_ENOUGH_MEMORY_GIB, _ENOUGH_DISK_GIB = 8, 3
_ABSENT: Outcome = ("note", "not here yet; the first use fetches it, or `cip download` does")


@dataclass(frozen=True)
class Diagnosis:
    state: State
    subject: str
    detail: str


def examine(pipeline: Pipeline) -> Iterator[Diagnosis]:
    probes: dict[str, Callable[[], Outcome]] = {
        "cip": lambda: ("ok", f"{__version__} on Python {platform.python_version()}"),
        **{name: partial(_library, name) for name in _LIBRARIES},
        "hardware": _hardware,
        "cache": _cache,
        **{name: partial(_model, name) for name in needed_models(pipeline)},
        "parser": lambda: ("ok", "here") if parser_is_here() else _ABSENT,
        "settings and keys": partial(_settings, pipeline),
        "Ray starts": _ray,
    }
    for subject, probe in probes.items():
        try:
            state, detail = probe()
        except CipError as error:
            state, detail = "FAIL", str(error)
        except Exception as error:
            state, detail = "FAIL", f"{describe(error)}. Install cip again in a new environment."
        yield Diagnosis(state, subject, detail)


def _library(name: str) -> Outcome:
    import_module(name)
    return "ok", metadata.version(name)


def _hardware() -> Outcome:
    from cip.models.hardware import best_device, best_dtype, cpu_threads

    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    device = best_device()
    found = f"{cpu_threads()} cores, {gib:.0f} GiB; models run on {device} in {best_dtype(device)}"
    if gib < _ENOUGH_MEMORY_GIB:
        return "note", f"{found}. The defaults want {_ENOUGH_MEMORY_GIB} GiB; try a hosted target"
    return "ok", found


def _cache() -> Outcome:
    folder = cache_dir()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        return "FAIL", f"cannot write to {folder} ({error.strerror}). Set CIP_CACHE to another"
    free = shutil.disk_usage(folder).free / 2**30
    return "ok" if free >= _ENOUGH_DISK_GIB else "note", f"{folder}, {free:.0f} GiB free"


def _model(name: str) -> Outcome:
    return ("ok", "here") if is_here(name) else _ABSENT


def _settings(pipeline: Pipeline) -> Outcome:
    from cip.running.preflight import check_answering

    check_answering(pipeline)
    return "ok", f"for {', '.join(target.name for target in pipeline.chat_models)}"


def _ray() -> Outcome:
    from cip.pipeline.cluster import ray_cluster

    with ray_cluster() as cluster:
        return "ok", f"{cluster.cpus} CPUs and {cluster.gpus} GPUs"
