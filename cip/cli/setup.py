"""`cip init`, `cip download` and `cip doctor`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cip.cli.options import PipelineArgument, PipelineOption, SetOption, configure
from cip.errors import CipError
from cip.resources import PIPELINES, SCHEMAS

_SCHEMA = "pipeline.schema.json"


def init(file: Annotated[Path, typer.Argument(metavar="[FILE]")] = Path("pipeline.yaml")) -> None:
    """Write a commented pipeline file, and its schema for editors.

    Example: cip init contracts.yaml
    """
    if file.exists():
        raise CipError(f"{file} exists already. Name another file, or remove it.")
    name = shlex.quote(str(file))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text((PIPELINES / "starter.yaml").read_text().replace("THIS_FILE", name))
    file.with_name(_SCHEMA).write_text((SCHEMAS / _SCHEMA).read_text())
    print(f"Wrote {file} and {_SCHEMA}. Name your input in it, then: cip check {name}")


def download(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the models go.")],
    pipeline_file: PipelineOption = None,
    overrides: SetOption = None,
) -> None:
    """Download all the models, for a machine with no network.

    Example: cip download models/
    """
    from cip.running.models import copy_models

    for name in copy_models(configure(pipeline_file, overrides, {}), folder):
        print(folder / name)
    print(f"Copy {folder} to the other machine, and set CIP_CACHE to its path there.")


def doctor(pipeline_file: PipelineArgument = None, overrides: SetOption = None) -> None:
    """Check the libraries, hardware, models, keys and Ray. Exits 1 on a fault.

    Example: cip doctor pipeline.yaml
    """
    from cip.running.doctor import examine

    failed = False
    for finding in examine(configure(pipeline_file, overrides, {})):
        print(f"{finding.state:4}  {finding.subject}: {finding.detail}", flush=True)
        failed |= finding.state == "FAIL"
    if failed:
        raise typer.Exit(1)
