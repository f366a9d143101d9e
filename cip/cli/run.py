"""`cip run` and `cip score`."""

import json
from typing import Annotated

import typer

from cip.cli.options import (
    DocumentsOption,
    LimitOption,
    NewOption,
    OutputOption,
    PipelineArgument,
    PipelineOption,
    QuestionOption,
    SetOption,
    configure,
)
from cip.errors import CipError

_DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Print calls, tokens and cost, and call nothing.")
]


def run(
    pipeline_file: PipelineArgument = None,
    source: Annotated[
        str | None,
        typer.Option("--input", metavar="PATH", help="A file, folder, glob or s3:// prefix."),
    ] = None,
    output: OutputOption = None,
    methods: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="Such as rag-rerank,cip-focused. docs/pipeline.md has them all."
        ),
    ] = None,
    limit: LimitOption = None,
    question: QuestionOption = None,
    dry_run: _DryRunOption = False,
    new: NewOption = False,
    documents: DocumentsOption = None,
    overrides: SetOption = None,
) -> None:
    """Extract, search, answer and score. With no pipeline and no input, run the sample.

    The same command again computes only what is missing.

    Example: cip run --input questions.csv --documents filings --output runs/filings
    """
    from cip.resources import PIPELINES, SAMPLE_CASES, SAMPLE_PAGES

    flags = {"input.path": source, "output": output, "methods": methods}
    flags_of_input = {
        "input.limit": limit,
        "input.questions": question,
        "input.documents": documents,
    }
    pipeline = configure(pipeline_file, overrides, flags | flags_of_input)
    if pipeline.input.documents and pipeline.input.path is None:
        raise CipError("--documents needs questions. Give a sheet of them with --input.")
    if pipeline_file is None and pipeline.input.path is None:
        sample = [
            f"input.path={json.dumps(str(SAMPLE_CASES))}",
            f"search.path={json.dumps(str(SAMPLE_PAGES))}",
        ]
        pipeline = configure(
            PIPELINES / "sample.yaml", [*sample, *(overrides or ())], flags | flags_of_input
        )
        new = True
    if pipeline.input.path is None:
        raise CipError(f"{pipeline_file} names no input. Add `input:` to it, or give --input.")

    from cip.store.layout import Results

    results = Results.at(pipeline.output) if pipeline.output else None
    if dry_run:
        from cip.cli.dry_run import print_estimate

        print_estimate(pipeline, None if new else results)
        return
    if results is None or pipeline.output is None:
        raise CipError("Say where the results go, with --output DIR.")

    from cip.cli.summary import conclude
    from cip.running.runner import run_pipeline

    conclude(results, run_pipeline(pipeline, results, new=new), pipeline.output)


def score(
    source: Annotated[
        str,
        typer.Argument(
            metavar="INPUT", help="Records with a response column, or a results folder."
        ),
    ],
    output: OutputOption = None,
    pipeline_file: PipelineOption = None,
    limit: LimitOption = None,
    dry_run: _DryRunOption = False,
    new: NewOption = False,
    documents: DocumentsOption = None,
    overrides: SetOption = None,
) -> None:
    """Score responses made elsewhere, or a stored run again.

    Given a results folder, it scores the last run there as a new run.

    Example: cip score answers.jsonl --output runs/graded
    """
    from cip.cli.summary import conclude
    from cip.running.runner import score_again, score_responses
    from cip.store.layout import Results

    pipeline = configure(
        pipeline_file,
        overrides,
        {"input.path": source, "input.limit": limit, "input.documents": documents},
    )
    stored = Results.at(source)
    if dry_run:
        from cip.cli.dry_run import print_scoring_estimate

        print_scoring_estimate(pipeline, stored if stored.holds_runs() else None)
    elif stored.holds_runs():
        if limit:
            raise CipError("A results folder is scored whole. Leave --limit out.")
        results = Results.at(output) if output else stored
        conclude(results, score_again(pipeline, stored, results), output or source)
    elif output:
        results = Results.at(output)
        conclude(results, score_responses(pipeline, results, new=new), output)
    else:
        raise CipError("Say where the results go, with --output DIR.")
