"""A chat completion with its long documents refined on the way to the target."""

from collections.abc import Generator
from contextlib import closing

from pydantic import BaseModel, ConfigDict, Field

from cip.answer.answerer import Answer, Job
from cip.answer.rendering import render
from cip.api.arguments import record_of
from cip.api.local import LocalChain
from cip.api.results import as_score
from cip.corpus.values import valid_text
from cip.errors import InputError
from cip.models.hosted.chat import HostedChat
from cip.models.hosted.relay import Body
from cip.models.interface import Reply
from cip.search.results import Finding
from cip.serve.errors import ApiError
from cip.serve.in_process import complete
from cip.serve.messages import ChatMessage, long_texts, question_in, text_of, with_text
from cip.text.sentences import split_sentences


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")
    refine: bool = Field(True, description="False sends the messages on untouched.")
    verdicts: bool = Field(False, description="Add the reply's score, as `cip`.")
    question: str | None = Field(None, description="In place of the one found in the messages.")


class ChatRequest(BaseModel):
    """OpenAI's request. Every other field goes to the target as it is."""

    model_config = ConfigDict(extra="allow")
    model: str = Field(description="The name of a target.")
    messages: list[ChatMessage] = Field(min_length=1)
    stream: bool | None = None
    cip: Options = Options()


class Chat:
    def __init__(self, chain: LocalChain, request: ChatRequest) -> None:
        self._chain, self._request = chain, request
        try:
            self._target = chain.settings_of(request.model)
        except InputError as error:
            raise ApiError(404, str(error), "model_not_found") from None
        self._messages = list(request.messages)
        self._findings: list[Finding] = []
        self._long = long_texts(request.messages, chain.pipeline.serve.min_chars)
        self._question = request.cip.question or question_in(request.messages, self._long)
        self.chars_saved = 0
        if request.cip.refine and self._question:
            self._refine(self._question)

    def replies(self) -> Generator[Body, None, None]:
        """The completion, or its chunks."""
        request = self._request
        body = request.model_dump(exclude_unset=True, exclude={"cip"}) | {
            "messages": self._messages
        }
        model = self._chain.model_of(self._target)
        sent = (
            model.relay.send(body)
            if isinstance(model, HostedChat)
            else complete(model, self._target, body)
        )
        text, last = "", {}
        with closing(sent):
            for last in sent:
                text += _text_in(last)
                yield last | self._verdicts(text) if not request.stream else last
        if request.stream and request.cip.verdicts:
            head = {key: last.get(key) for key in ("id", "object", "created", "model")}
            nothing = [{"index": 0, "delta": {}, "finish_reason": None}]
            yield head | {"choices": nothing} | self._verdicts(text)

    def _refine(self, question: str) -> None:
        """Each in its own message, so that no text moves to a role with more authority."""
        for long in self._long:
            if not long.document.strip():
                continue
            record = record_of(question, long.document)
            refinement = self._chain.refine(record)
            parts = render(record, refinement)
            block = f"{parts['evidence']}\n\n{parts['search']}{parts['structure']}".strip()
            if parts["evidence"] and len(block) < len(long.document):
                text = "\n\n".join(filter(None, [long.before.rstrip(), block, long.after.lstrip()]))
                self._messages[long.index] = with_text(self._messages[long.index], text)
                self._findings += refinement.findings
                self.chars_saved += len(long.document) - len(block)

    def _verdicts(self, text: str) -> Body:
        """Against all that the caller sent, not only what was kept of it."""
        if not self._request.cip.verdicts:
            return {}
        sources = [text_of(m) for m in self._request.messages if m.get("role") != "assistant"]
        question, text = self._question or "", valid_text(text)
        context = "\n\n".join(sources)
        # A claim must not find its support in being asked about.
        for asked in (s.text for s in split_sentences(question) if s.text.endswith("?")):
            context = context.replace(asked, " " * len(asked))
        record = record_of(question, context if context.strip() else "-", need="context")
        score = self._chain.score(record, Answer(Job("", "", 0), Reply(text), None, self._findings))
        return {"cip": as_score(record, text, score).model_dump()}


def _text_in(body: Body) -> str:
    """Return the text of the first choice."""
    choices = body.get("choices")
    for choice in choices if isinstance(choices, list) else []:
        if isinstance(choice, dict) and not choice.get("index"):
            said = choice.get("message") or choice.get("delta")
            return text_of(said) if isinstance(said, dict) else ""
    return ""
