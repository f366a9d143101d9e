"""A results folder, and the runs in it. docs/tables.md draws the layout."""

import json
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from cip import __version__
from cip.errors import CipError
from cip.files import is_s3, local_path
from cip.store.paths import DiskPath, StorePath
from cip.store.s3 import S3Path

FORMAT = 2
RunStatus = Literal["running", "stopped", "done", "checks_failed"]
_DATABASE = "results.duckdb"


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def path_at(location: str) -> StorePath:
    if is_s3(location):
        return S3Path.at(location)
    return DiskPath(local_path(location))


class DamagedManifestError(CipError):
    """A run.json exists, but cannot be read."""


class Check(BaseModel):
    name: str
    passed: bool
    observed: str


class Manifest(BaseModel):
    format: int = FORMAT
    cip_version: str = __version__
    run_id: str = Field(default_factory=lambda: f"{now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}")
    kind: Literal["run", "score"]
    status: RunStatus = "running"
    started_at: datetime = Field(default_factory=now)
    finished_at: datetime | None = None
    config: dict[str, Any] = {}
    identity: dict[str, Any] = {}
    input_read_whole: bool = False
    rescored_from: str | None = None
    checks: list[Check] = []

    @property
    def finished(self) -> bool:
        return self.status in ("done", "checks_failed")


@dataclass(frozen=True)
class Results:
    path: StorePath

    @staticmethod
    def at(location: str) -> "Results":
        path = path_at(location)
        return Results(type(path)(path.address.removesuffix(f"/{_DATABASE}")))

    @property
    def database(self) -> StorePath:
        return self.path / _DATABASE

    @property
    def report(self) -> StorePath:
        return self.path / "report.html"

    @property
    def extractions(self) -> StorePath:
        return self.path / "extractions"

    def run(self, run_id: str) -> "RunFolder":
        return RunFolder(self, self.path / "runs" / run_id)

    def manifests(self) -> list[Manifest]:
        """The oldest first."""
        found = (self.run(run.name).read_manifest() for run in (self.path / "runs").children())
        return sorted(filter(None, found), key=lambda manifest: manifest.started_at)

    def holds_runs(self) -> bool:
        return self.database.exists() or any(
            (run / "run.json").exists() or (run / "records").children()
            for run in (self.path / "runs").children()
        )


@dataclass(frozen=True)
class RunFolder:
    results: Results
    path: StorePath

    @property
    def manifest(self) -> StorePath:
        return self.path / "run.json"

    @property
    def queue(self) -> StorePath:
        """What one command needs while it works. It is removed when the command ends."""
        return self.path / "queue"

    def read_manifest(self) -> Manifest | None:
        try:
            stored = json.loads(self.manifest.read())
            require_known_format(stored["format"], self.manifest)
            return Manifest.model_validate(stored)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedManifestError(
                f"{self.manifest} is damaged. Run `cip repair` on {self.results.path}."
            ) from error

    def write_manifest(self, manifest: Manifest) -> None:
        self.manifest.write(manifest.model_dump_json(indent=2).encode())


def require_known_format(version: int, path: StorePath) -> None:
    if version > FORMAT:
        raise CipError(f"{path} was written by a newer cip (format {version}). Upgrade cip.")
