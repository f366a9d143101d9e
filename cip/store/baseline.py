"""Records which run the nightly gate compares with."""

import json

from cip.errors import CipError
from cip.store.layout import FORMAT, Results, require_known_format

_FILE = "baseline.json"


def read_baseline(results: Results) -> str | None:
    file = results.path / _FILE
    try:
        stored = json.loads(file.read())
        require_known_format(stored["format"], file)
        return str(stored["run_id"])
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise CipError(f"{file} is damaged. Name a baseline again with --promote.") from error


def write_baseline(results: Results, run_id: str) -> None:
    (results.path / _FILE).write(json.dumps({"format": FORMAT, "run_id": run_id}).encode())
