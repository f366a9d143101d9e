"""Refine, answer and score one record at a time, with no Ray."""

from collections.abc import Sequence
from typing import Any, get_args

from cip.answer.answerer import Prepared, prompt_for
from cip.api.arguments import Context, PipelineSource, pipeline_of, record_of
from cip.api.results import Answer, Refined, Score, as_refined, as_score
from cip.api.stages import Stages
from cip.config import Method
from cip.corpus.values import valid_text
from cip.errors import InputError, TargetError
from cip.models.interface import Reply
from cip.records import Record


class Engine:
    """Holds the models, which load when they are first needed. Threads may share one.

    `pipeline` is a pipeline file, or its settings as a mapping. Each keyword replaces one of its
    sections: `Engine(search={"provider": "wikipedia"})`. Every fault is a `CipError`.

    A `context` is a text, or a list of texts or of `{"title": ..., "text": ...}`.
    """

    def __init__(self, pipeline: PipelineSource = None, /, **settings: Any) -> None:
        self._stages = Stages(pipeline_of(pipeline, settings))

    def refine(self, question: str, context: Context) -> Refined:
        """Find the evidence and the causal structure, search if that is on, and build a prompt."""
        return refine(self._stages, question, context)

    def answer(
        self,
        question: str,
        context: Context,
        *,
        target: str | None = None,
        method: Method = "cip-focused",
        answers: Sequence[str] | None = None,
    ) -> Answer:
        """Ask a target, by default the first, and score its answer. `answers` are the gold ones."""
        return answer(self._stages, record_of(question, context, answers), target, method)

    def score(
        self,
        question: str,
        context: Context,
        response: str,
        *,
        answers: Sequence[str] | None = None,
    ) -> Score:
        """Check each claim of any model's response against the context."""
        return score(self._stages, record_of(question, context, answers), response)


def refine(stages: Stages, question: str, context: Context) -> Refined:
    record = record_of(question, context, need="context")
    refinement = stages.refine(record)
    prompt = prompt_for(stages.pipeline, record, Prepared(refinement), "cip-focused")
    return as_refined(record.question, record.context, refinement, prompt)


def answer(stages: Stages, record: Record, target: str | None, method: str) -> Answer:
    if method not in get_args(Method):
        raise InputError(
            f"there is no method {method!r}; choose from {', '.join(get_args(Method))}"
        )
    settings = stages.settings_of(target)
    made, prepared = stages.answer(record, settings, method)
    reply, refined = made.reply, None
    if reply.status == "too_long":
        cure = "Use the method cip-focused, or a target with a larger window"
        raise InputError(f"the prompt is too long for {settings.name!r} ({reply.error}). {cure}")
    if reply.status == "error":
        raise TargetError(f"The target {settings.name!r} failed: {reply.error}")
    if prepared.refinement:
        prompt = prompt_for(stages.pipeline, record, prepared, "cip-focused")
        refined = as_refined(record.question, record.context, prepared.refinement, prompt)
    return Answer(
        text=reply.text,
        target=settings.name,
        method=method,
        score=as_score(reply.text, stages.score(record, reply, made.findings)),
        refined=refined,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cost_usd=reply.cost_usd,
    )


def score(stages: Stages, record: Record, response: str) -> Score:
    if not isinstance(response, str):
        raise InputError(f"the response is a {type(response).__name__}; it must be text")
    text = valid_text(response)
    return as_score(text, stages.score(record, Reply(text)))
