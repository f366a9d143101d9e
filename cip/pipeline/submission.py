"""Send a pipeline and this package to a cluster through the Ray Jobs API."""

import asyncio
import json
import logging
import os
import shlex
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cip
from cip.config import Pipeline
from cip.errors import CipError, RunStoppedError, describe
from cip.files import is_s3
from cip.models.hosted.presets import public_url
from cip.resources import PIPELINES, SCHEMAS

log = logging.getLogger(__name__)
_SHIPPED_BYTES = 200 * 2**20
# Settings that may name a file here which the job needs there.
_FILES = [("input", "path"), ("search", "path"), ("extractor", "adapter"), ("scorer", "adapter")]


class Submission:
    def __init__(self, pipeline: Pipeline, address: str, command: list[str]) -> None:
        self._address = address if "://" in address else f"http://{address}"
        self.job_id = f"cip-{uuid.uuid4().hex[:12]}"
        with TemporaryDirectory(prefix="cip-job-") as folder:
            arguments, runtime_env = pack(pipeline, Path(folder))
            with self._talking():
                self._client = _client(self._address)
                self._client.submit_job(
                    submission_id=self.job_id,
                    entrypoint=shlex.join(["python", "-m", "cip", *command, *arguments]),
                    runtime_env=runtime_env,
                )
        log.info("Submitted %s", self.job_id)

    def follow(self) -> int:
        """Print the job's log until it ends, and return its exit code."""
        try:
            with self._talking():
                with suppress(OSError, RuntimeError):  # the status below tells the rest
                    asyncio.run(self._print_log())
                while not (job := self._client.get_job_info(self.job_id)).status.is_terminal():
                    time.sleep(1)
        except KeyboardInterrupt:
            raise RunStoppedError(
                f"The job goes on. End it with: ray job stop {self.job_id} "
                f"--address {public_url(self._address)}"
            ) from None
        if job.status == "SUCCEEDED":
            return 0
        if job.driver_exit_code in (1, 2, 3):
            return int(job.driver_exit_code)
        raise RunStoppedError(
            f"The job {self.job_id} ended as {job.status}: {(job.message or '')[:300]}\n"
            "Submit it again to resume."
        )

    async def _print_log(self) -> None:
        async for text in self._client.tail_job_logs(self.job_id):
            print(text, end="", file=sys.stderr, flush=True)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        from ray.exceptions import AuthenticationError

        address = public_url(self._address)
        logging.disable(logging.INFO)  # Ray's client tells of each step
        try:
            yield
        except AuthenticationError as error:
            raise CipError(
                f"{address} wants the cluster's token. "
                "Put it in RAY_AUTH_TOKEN or ~/.ray/auth_token."
            ) from error
        except (OSError, RuntimeError, ValueError) as error:
            raise CipError(
                f"No Ray Jobs API answers at {address} ({describe(error)}). "
                "Give the dashboard's address, usually port 8265."
            ) from error
        finally:
            logging.disable(logging.NOTSET)


def pack(pipeline: Pipeline, folder: Path) -> tuple[list[str], dict[str, Any]]:
    """The pipeline as arguments, and a runtime environment with the package and any local files.

    A working folder is used only for files: nodes that share a machine each unpack it anew,
    under the feet of whatever runs in it.
    """
    settings = pipeline.model_dump(mode="json", exclude_unset=True)
    urls = [pipeline.search.url, pipeline.extractor.base_url]
    urls += [target.base_url for target in pipeline.targets]
    if any(url and public_url(url) != url.rstrip("/") for url in urls):
        raise CipError(
            "An address in the pipeline holds a password or a key, which the job would expose. "
            "Put the key in the nodes' environment and name it with api_key_env."
        )
    if not pipeline.input.path or not pipeline.output:
        raise CipError("A submitted pipeline needs both `input` and `output`.")
    if not is_s3(pipeline.output) and not Path(pipeline.output).is_absolute():
        raise CipError(
            f"The output {pipeline.output} would lie in the job's temporary folder and be lost. "
            "Give s3://, or the absolute path of a folder that all nodes mount."
        )
    for section, key in _FILES:
        if (value := settings.get(section, {}).get(key)) and value != "shipped":
            settings[section][key] = _ship(value, folder / "files", section)
    compiled = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(cip.__file__).parent, folder / "cip", ignore=compiled)
    for data in (SCHEMAS, PIPELINES):
        shutil.copytree(data, folder / "cip" / "data" / data.name, dirs_exist_ok=True)
    runtime_env: dict[str, Any] = {"py_modules": [str(folder / "cip")]}
    if (folder / "files").exists():
        runtime_env["working_dir"] = str(folder / "files")
    arguments = [f"--set={k}={json.dumps(v, ensure_ascii=False)}" for k, v in settings.items()]
    return arguments, runtime_env


def _ship(value: str, folder: Path, place: str) -> str:
    """A relative path travels with the job. Any other is the cluster's own."""
    path = Path(value).expanduser()
    if is_s3(value) or Path(value).is_absolute():
        return value
    if not path.exists():
        raise CipError(
            f"{value} is no file or folder here. Give one that is, "
            "an s3:// address, or an absolute path on the cluster."
        )
    files = [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
    if sum(file.stat().st_size for file in files) > _SHIPPED_BYTES:
        raise CipError(f"{value} is too large to travel with a job. Put it in S3.")
    copy = folder / place / path.resolve().name
    copy.parent.mkdir(parents=True)
    (shutil.copytree if path.is_dir() else shutil.copyfile)(path, copy)
    return str(copy.relative_to(folder))


def _client(address: str) -> Any:
    from ray.job_submission import JobSubmissionClient

    # Ray would prefer these to the address that the user gave.
    for name in ("RAY_ADDRESS", "RAY_API_SERVER_ADDRESS"):
        os.environ.pop(name, None)
    return JobSubmissionClient(address)
