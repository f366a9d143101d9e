"""Convert an encoder for the CPU once, so that later processes open it without transformers.

A conversion is kept only if it gives the original's outputs on a few probes.
"""

import logging
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from cip.errors import describe
from cip.models.cache import cached_folder
from cip.models.encoders.bert import BertEncoder, Int8Encoder
from cip.models.encoders.original import Encoder, OriginalEncoder, Task
from cip.models.encoders.traced import TracedEncoder
from cip.models.hub import conversion_key

log = logging.getLogger(__name__)

_FORMAT = 1
# The fastest comes first.
_RUNTIMES: dict[str, type[BertEncoder | TracedEncoder]] = {
    "int8": Int8Encoder,
    "float32": BertEncoder,
    "traced": TracedEncoder,
}
# They differ in length: two share a padded batch, and the last is cut at the token limit.
_PROBES = [
    ("What caused the outage?", "A faulty relay caused the outage of 12 March."),
    ("How much did revenue rise?", "Revenue rose 4.2% to $1,830 million."),
    ("Who?", "No."),
    ("May the buyer assign it?", "Neither party may assign this agreement without consent. " * 40),
]


def open_converted(task: Task, model: str, adapter: Path | None) -> Encoder | None:
    """Return None if no conversion of this model is faithful, or the cache cannot be written."""
    name = f"encoder-{conversion_key(model, adapter, task, _FORMAT, version('torch'))}"
    try:
        folder = cached_folder(name, lambda draft: _convert(task, model, adapter, draft))
    except OSError as error:
        log.info("%s runs unconverted: %s", model, describe(error))
        return None
    for kind, runtime in _RUNTIMES.items():
        if (folder / kind).exists():
            return runtime(folder / kind)
    return None


def _convert(task: Task, model: str, adapter: Path | None, folder: Path) -> None:
    original = OriginalEncoder(task, model, adapter)
    probes: list[Any] = _PROBES if task == "classify" else [text for _, text in _PROBES]
    expected = original(probes)
    for kind, runtime in _RUNTIMES.items():
        if not runtime.suits(original):
            continue
        (folder / kind).mkdir(parents=True)
        try:
            runtime.save(original, folder / kind)
            found = runtime(folder / kind)(probes)
            if np.linalg.norm(found - expected) <= runtime.tolerance * np.linalg.norm(expected):
                return
            log.info("%s gives other outputs as %s.", model, kind)
        except OSError:
            raise
        except Exception as error:  # A converter can fail in any way on a model it has not met.
            log.info("%s cannot be converted to %s: %s", model, kind, describe(error))
        shutil.rmtree(folder / kind)
        # CTranslate2's converter changes the weights that it is given.
        original = OriginalEncoder(task, model, adapter)
