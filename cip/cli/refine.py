"""`cip refine`."""

import json
import sys
from typing import Annotated

import typer

from cip.cli.options import (
    LimitOption,
    PipelineOption,
    QuestionOption,
    SetOption,
    configure,
)
from cip.errors import CipError, describe


def refine(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="A file, folder, glob or s3:// prefix.")
    ],
    pipeline_file: PipelineOption = None,
    question: QuestionOption = None,
    limit: LimitOption = None,
    overrides: SetOption = None,
) -> None:
    """Print each record's evidence, graph, queries and prompt.

    Nothing is searched and no target is called. With no question, the whole context is graphed.

    Example: cip refine report.pdf --question "Why did the trial stop?"
    """
    from cip.answer.prompts import build_prompt
    from cip.answer.templates import check_templates
    from cip.corpus.reader import read_rows
    from cip.extract.refiner import Refiner
    from cip.search.searcher import Searcher

    flags = {"input.path": source, "input.limit": limit, "input.questions": question}
    pipeline = configure(pipeline_file, overrides, flags)
    check_templates(pipeline.prompts)
    rows = read_rows(pipeline.input, "context")
    refiner = Refiner(pipeline.extractor, Searcher(pipeline.search, None))
    failures = 0
    for row in rows:
        record, error = row.record, row.error
        try:
            refinement = None if error else refiner.refine(record.question, record.context)
        except CipError:
            raise
        except Exception as fault:
            refinement, error = None, f"extraction failed: {describe(fault)}"
        if refinement is None:
            failures += 1
            print(f"{row.place}: {error}", file=sys.stderr)
            continue
        extraction = refinement.extraction
        prompt = build_prompt(
            "cip-focused",
            record.question,
            record.context,
            refinement=refinement,
            templates=pipeline.prompts,
        )
        line = {
            "id": record.id,
            "evidence": [
                {"start_char": start, "end_char": end} for start, end in extraction.evidence
            ],
            "graph": refinement.graph.to_json(),
            "queries": [search.query for search in refinement.searches],
            "exogenous": [need.node for need in extraction.needs],
            "discarded": extraction.faults,
            "prompt": prompt,
        }
        print(json.dumps(line), flush=True)
    if failures:
        raise typer.Exit(1)
