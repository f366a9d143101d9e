"""The answer stage: one prompt for each method, and one call for each target and repeat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from cip.answer.prompts import build_prompt
from cip.answer.reactive import converse
from cip.config import REFINED_METHODS, Method, Pipeline
from cip.extract.results import Refinement
from cip.models.interface import ChatModel, Message, Reply
from cip.records import Cache, Record, digest
from cip.search.results import Finding, Search
from cip.search.searcher import Searcher


class Job(NamedTuple):
    """With a record's id, the key of a score."""

    target: str
    method: str
    repeat: int


@dataclass(frozen=True)
class Answer:
    job: Job
    reply: Reply
    prompt: str | None = None  # None for a response made elsewhere
    findings: list[Finding] = field(default_factory=list)  # the search results in the prompt
    searches: list[Search] = field(default_factory=list)  # those that the target itself asked for
    extract_seconds: float = 0.0
    search_seconds: float = 0.0


@dataclass(frozen=True)
class Prepared:
    """What was made of a record before any target is called."""

    refinement: Refinement | None = None
    chunks: list[str] = field(default_factory=list)
    retrieve_seconds: float = 0.0
    errors: dict[str, str] = field(default_factory=dict)  # by the method that cannot go on


class Answerer:
    def __init__(
        self,
        pipeline: Pipeline,
        targets: Mapping[str, ChatModel],
        searcher: Searcher,
        replies: Cache[Reply] | None = None,
    ) -> None:
        self._pipeline = pipeline
        self._targets = targets
        self._searcher = searcher
        self._replies = replies

    def answer(self, record: Record, prepared: Prepared, job: Job) -> Answer:
        if error := prepared.errors.get(job.method):
            return Answer(job, Reply(status="error", error=error))
        prompt = prompt_for(self._pipeline, record, prepared, job.method)

        def chat(messages: Sequence[Message]) -> Reply:
            return self._chat(record.id, job, messages)

        if job.method == "reactive":
            talk = converse(chat, prompt, self._searcher, self._pipeline.search.max_queries)
            return Answer(
                job, talk.reply, prompt, talk.findings, talk.searches, 0, talk.search_seconds
            )
        reply = chat([{"role": "user", "content": prompt}])
        refinement = prepared.refinement
        if refinement and job.method in REFINED_METHODS:
            shown = [finding for finding in refinement.findings if finding.excerpt() in prompt]
            seconds = refinement.extraction.seconds, refinement.search_seconds
            return Answer(job, reply, prompt, shown, [], *seconds)
        return Answer(
            job, reply, prompt, extract_seconds=prepared.retrieve_seconds * (job.method == "rag")
        )

    def _chat(self, record_id: str, job: Job, messages: Sequence[Message]) -> Reply:
        """A reply is saved before anything else happens to it, so it is never paid for twice."""
        key = digest(record_id, job, messages)
        if self._replies and (saved := self._replies.get(key)):
            return saved
        reply = self._targets[job.target].chat(messages, repeat=job.repeat)
        if self._replies and reply.status != "error":
            self._replies.put(key, reply)
        return reply


def prompt_for(pipeline: Pipeline, record: Record, prepared: Prepared, method: str) -> str:
    return build_prompt(
        cast(Method, method),
        record.question,
        record.context,
        refinement=prepared.refinement,
        chunks=prepared.chunks,
        templates=pipeline.prompts,
    )


def jobs_of(pipeline: Pipeline) -> list[Job]:
    return [
        Job(target.name, method, repeat)
        for target in pipeline.targets
        for method in pipeline.methods
        for repeat in range(pipeline.repeats)
    ]
