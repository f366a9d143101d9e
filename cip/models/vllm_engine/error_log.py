"""Keep vLLM's errors in a file.

Its engine fails in another process, whose output a pipeline does not show, and the caller is told
only to "see root cause above".
"""

import json
import os
import re
from pathlib import Path
from tempfile import mkdtemp

_VARIABLE = "VLLM_LOGGING_CONFIG_PATH"
_CONFIG = "cip-logging.json"
_EXCEPTION = re.compile(r"^[\w.]*(?:Error|Exception): (?!EngineCore encountered).+", re.MULTILINE)


class ErrorLog:
    """The engines of one process share a file. A user's own logging set-up is left alone."""

    def __init__(self) -> None:
        if _VARIABLE not in os.environ:
            os.environ[_VARIABLE] = str(_write_config(Path(mkdtemp(prefix="cip-vllm-"))))
        config = Path(os.environ[_VARIABLE])
        self._path = config.with_name("errors.log") if config.name == _CONFIG else None
        self._start = len(self._read())

    def cause(self) -> str:
        """Return the first exception logged since this engine started, as sentences, or ""."""
        if found := _EXCEPTION.search(self._read(), self._start):
            return f" It logged: {found[0][:400].rstrip('. ')}. The rest is in {self._path}."
        return ""

    def _read(self) -> str:
        if self._path is None or not self._path.exists():
            return ""
        return self._path.read_text("utf-8", errors="replace")


def _write_config(folder: Path) -> Path:
    errors = {"filename": str(folder / "errors.log"), "encoding": "utf-8", "level": "ERROR"}
    handlers = {
        # Standard output is for results.
        "console": {"class": "logging.StreamHandler", "stream": "ext://sys.stderr"},
        "file": {"class": "logging.FileHandler", **errors},
    }
    level = os.environ.get("VLLM_LOGGING_LEVEL", "WARNING").upper()
    config = {
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": handlers,
        "loggers": {"vllm": {"handlers": list(handlers), "level": level, "propagate": False}},
    }
    (folder / _CONFIG).write_text(json.dumps(config))
    return folder / _CONFIG
