"""`cip ask`."""

import json
import logging
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated

import typer

from cip.cli.options import PipelineOption, SetOption, TextOrJson, configure
from cip.cli.tables import printable
from cip.errors import CipError

if TYPE_CHECKING:
    from cip.api.results import Answer, Claim
    from cip.config import InputSettings

log = logging.getLogger(__name__)
_BETWEEN = "\n\n"
_NOTES = {"cut_off": "raise max_output_tokens for the rest"}


@dataclass(frozen=True)
class _Documents:
    places: list[str]
    texts: list[str]

    def place_of(self, claim: "Claim") -> str:
        ends = list(accumulate(len(text) + len(_BETWEEN) for text in self.texts))
        return claim.source_url or self.places[bisect_right(ends, claim.start_char or 0)]


def ask(
    question: str,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Documents, folders, globs or s3://.")
    ],
    pipeline_file: PipelineOption = None,
    target: Annotated[str | None, typer.Option(help="The pipeline's first, if left out.")] = None,
    form: Annotated[TextOrJson, typer.Option("--format")] = TextOrJson.TEXT,
    overrides: SetOption = None,
) -> None:
    """Answer one question from documents, with citations.

    A claim that the documents do not support is marked.

    Example: cip ask "Why did the trial stop?" protocol.pdf minutes.txt
    """
    from cip.api.arguments import record_of
    from cip.api.engine import answer
    from cip.api.stages import Stages

    pipeline = configure(pipeline_file, overrides, {})
    documents = _read(files, pipeline.input)
    record = record_of(question, _BETWEEN.join(documents.texts))
    made = answer(Stages(pipeline), record, target, "cip-focused")
    if form is TextOrJson.TEXT:
        print(printable(_cited(made, documents)))
        return
    whole = made.model_dump()
    for row, claim in zip(whole["score"]["claims"], made.score.claims, strict=True):
        row["source"] = claim.source_text and documents.place_of(claim)
    print(json.dumps(whole))


def _read(files: list[str], settings: "InputSettings") -> _Documents:
    from cip.config import InputSettings
    from cip.corpus.reader import read_rows

    places: dict[str, str] = {}
    for path in files:
        for row in read_rows(InputSettings(path=path, columns=settings.columns), "context"):
            if not row.error:
                places.setdefault(row.record.context, row.place)
            elif row.record.context not in places:
                log.warning("%s is left out: %s", row.place, row.error)
    if not places:
        raise CipError("No document could be read. Correct them as the reasons say.")
    return _Documents(list(places.values()), list(places))


def _cited(answer: "Answer", documents: _Documents) -> str:
    sources: dict[str, int] = {}
    marks: dict[int, dict[str, None]] = {}
    doubts = []
    for claim in answer.score.claims:
        mark = f"[{claim.verdict}]"
        if claim.source_text and claim.verdict != "unsupported":
            source = f'{documents.place_of(claim)}: "{" ".join(claim.source_text.split())}"'
            number = sources.setdefault(source, len(sources) + 1)
            mark = f"[{number}]" if claim.verdict == "supported" else f"[contradicted by {number}]"
        marks.setdefault(claim.response_end, {})[mark] = None
        doubts += [f"{mark} {claim.text}"] * (claim.verdict != "supported")
    text = answer.text
    for end in sorted(marks, reverse=True):
        text = f"{text[:end]} {''.join(marks[end])}{text[end:]}"
    status = answer.score.status
    note = answer.score.error or _NOTES.get(status, "no claim could be checked")
    sections = {
        "Not backed by the sources": doubts,
        "Causal chain": answer.refined.chains if answer.refined else [],
        "Sources": [f"[{number}] {source}" for source, number in sources.items()],
        "Note": [] if status in ("ok", "abstained") else [f"{status}: {note}"],
    }
    listed = ("\n  ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines)
    return "\n\n".join([text, *listed]).strip()
