"""Tells a local path from an s3:// address."""

import os
import re
from pathlib import Path

from cip.errors import CipError

_ADDRESS = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://(.*)", re.DOTALL)


def is_s3(path: str) -> bool:
    return path.lower().startswith(("s3://", "s3a://"))


def local_path(path: str) -> str:
    """The absolute form of a local path. Links are kept, since their names are the user's."""
    if address := _ADDRESS.fullmatch(path):
        if address[1].lower() != "file":
            raise CipError(f"{address[1]}:// is not supported; give a local path or s3://")
        path = address[2]
    return os.path.normpath(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111
