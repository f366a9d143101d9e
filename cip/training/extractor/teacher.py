"""Have any target model label documents and dialogues. Its labels are model-labelled."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cip.answer.targets import open_target
from cip.config import Pipeline
from cip.errors import CipError
from cip.extract import notation
from cip.folder.reader import read_input
from cip.models.budget import Budget
from cip.models.interface import Reply
from cip.records import digest
from cip.store.cache import FileCache
from cip.store.paths import DiskPath
from cip.text.sentences import split_sentences
from cip.training.extractor.examples import Example, split_of

log = logging.getLogger(__name__)
_LEAST_WORDS = 4
_SPEAKER = re.compile(r"^\[?[A-Z][\w .]{0,24}\]?: (?=\S)", re.M)


def teach(pipeline: Pipeline, name: str | None, saved: Path) -> list[Example]:
    """Replies are kept in `saved`, so a second try pays only for what is missing."""
    targets = {target.name: target for target in pipeline.targets}
    settings = targets.get(name or pipeline.targets[0].name)
    if settings is None:
        raise CipError(f"The pipeline has no target {name!r}. Choose from: {', '.join(targets)}.")
    sentences = list(dict.fromkeys(_sentences(pipeline)))
    model = open_target(settings, Budget(pipeline.budget_usd))
    replies = FileCache(DiskPath(str(saved)), Reply)

    def ask(sentence: str) -> Reply:
        prompt = notation.prompt(sentence, tuned=False)
        key = digest(settings.model, settings.temperature, settings.max_output_tokens, prompt)
        reply = replies.get(key) or model.chat([{"role": "user", "content": prompt}])
        if reply.status != "error":
            replies.put(key, reply)
        return reply

    examples = []
    dropped: Counter[str] = Counter()
    with ThreadPoolExecutor(settings.concurrency) as callers:
        for text, reply in zip(sentences, callers.map(ask, sentences), strict=True):
            reading = notation.parse(reply.text)
            if faults := ([reply.status] if reply.status != "ok" else reading.faults):
                dropped[faults[0]] += 1
            else:
                origin = f"teacher:{settings.model}"
                examples.append(
                    Example(
                        text=text,
                        triples=reading.triples,
                        labels="both",
                        origin=origin,
                        split=split_of(text),
                    )
                )
    log.info(
        "The teacher labelled %d of %d sentences. Dropped: %s",
        len(examples),
        len(sentences),
        dict(dropped),
    )
    return examples


def _sentences(pipeline: Pipeline) -> Iterator[str]:
    for row in read_input(pipeline.input, "context"):
        if row.error:
            log.warning("Rejected %s: %s", row.place, row.error)
            continue
        # A dialogue's turn is a paragraph of its own, without the speaker's name.
        for sentence in split_sentences(_SPEAKER.sub("\n", row.record.context)):
            if sentence.kind != "row" and len(sentence.text.split()) >= _LEAST_WORDS:
                yield " ".join(sentence.text.split())
