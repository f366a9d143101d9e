"""Send a pipeline and this package to a cluster through the Ray Jobs API."""

import asyncio
import logging
import os
import shlex
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cip.config import Pipeline
from cip.errors import CipError, RunStoppedError, describe
from cip.models.hosted.presets import public_url
from cip.running.packing import pack

log = logging.getLogger(__name__)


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


def _client(address: str) -> Any:
    from ray.job_submission import JobSubmissionClient

    # Ray would prefer these to the address that the user gave.
    for name in ("RAY_ADDRESS", "RAY_API_SERVER_ADDRESS"):
        os.environ.pop(name, None)
    return JobSubmissionClient(address)
