"""The HTML templates, which the report and the results in a notebook share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import jinja2

from cip.origins import Origin
from cip.report import drawing

TEMPLATES = Path(__file__).with_name("templates")
_WORST_FIRST = ("contradicted", "unsupported", "supported")


@dataclass(frozen=True)
class Stretch:
    """A part of a response, with the claims that it makes and the worst of their verdicts."""

    text: str
    claims: tuple[int, ...]
    verdict: str | None


def stretches(response: str, claims: Sequence[Mapping[str, Any]]) -> list[Stretch]:
    spans = [(claim["response_start"], claim["response_end"]) for claim in claims]
    cuts = sorted({0, len(response), *(min(at, len(response)) for span in spans for at in span)})

    def made_in(piece: tuple[int, int]) -> tuple[int, ...]:
        return tuple(n for n, (start, end) in enumerate(spans) if start <= piece[0] < end)

    return [
        Stretch(
            "".join(response[start:end] for start, end in pieces),
            made,
            min((claims[n]["verdict"] for n in made), key=_WORST_FIRST.index, default=None),
        )
        for made, pieces in groupby(pairwise(cuts), made_in)
    ]


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(stretches=stretches, drawing=drawing, origin=Origin)
    return environment
