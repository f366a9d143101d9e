"""Training sentences for the role classifier: model-written patterns and public statements."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq
import yaml

from cip.score.claims.roles import ROLES, Role, words_of
from cip.text.sentences import LIST_MARK, split_sentences
from cip.text.words import STOP_WORDS, names

_PATTERNS = Path(__file__).with_name("sentences.yaml")
_DRAWS = 130  # for each pattern
_MOST_PUBLIC = 12_000
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"<(\w+)>")
_NOUN_PHRASE = re.compile(r"\bthe(?: [a-z]{4,}){1,2}(?= (?:of|in|for|is|was|and)\b)")
_LAST_PHRASE = re.compile(r"(?<= (?:of|in|on) )[\w'-]+(?: [\w',-]+){3,22}$")
# RAGTruth has no labels for roles, so only sentences whose role is plain are taken from it.
_ABOUT_ITSELF = re.compile(
    r"\b(?:I|me|my|let|here|hope|please|passages?|unable|information|context|provided|answer"
    r"|question|summary|words|mention\w*|specif\w+|sure|enjoy|data|details|unclear|unknown)\b",
    re.I,
)
_PLAIN_REFUSAL = re.compile(
    r"\bunable to answer|\bpassages?(?: \w+)? do(?:es)? not (?:\w+ly )?(?:provide|contain|mention)"
    r"|\bnot (?:\w+ly )?(?:provided|mentioned|specified) in the",
    re.I,
)
_PLAIN_ASIDE = re.compile(r"\bhere(?: is|'s| are)\b.*:$|^I hope|^Let me know", re.I)


class Example(NamedTuple):
    text: str
    role: Role
    group: str  # Examples of one group are alike, so they are held out together.


def word_classes() -> dict[str, str]:
    """Return the class of each word that the classifier knows. Most words are their own class."""
    written = yaml.safe_load(_PATTERNS.read_bytes())
    patterns = [*written["phrases"].values(), *(written[role] for role in ROLES)]
    pieces = _SLOT.sub(" ", "\n".join(patterns)).replace("|", "\n").splitlines()
    known = {word for piece in pieces for word in words_of(piece)} | STOP_WORDS
    merged = {"said": "say", "says": "say", "known": "know"}
    return {word: word for word in sorted(known)} | {
        word: merged.get(name, name).upper()
        for name, words in [*reversed(written["classes"].items()), *written["narrower"].items()]
        for word in words.split(", ")
    }


def examples(data: Path, seed: int = 0) -> list[Example]:
    rng = random.Random(seed)
    statements = list(_statements(data))
    responses = list(_response_sentences(data))
    claims = [Example(text, "claim", text) for text in statements]
    claims += [example for example in responses if example.role == "claim"]
    bare = [_last_words(text, rng) for text in rng.sample(statements, len(statements) // 4)]
    return [
        *written_examples(statements, rng),
        *rng.sample(claims, min(len(claims), _MOST_PUBLIC)),
        *(Example(text, "claim", text) for text in bare),
        *(example for example in responses if example.role != "claim"),
    ]


def _last_words(statement: str, rng: random.Random) -> str:
    """Return the end of a statement, which is like a bare answer."""
    return " ".join(statement.split()[-rng.randint(1, 4) :])


def written_examples(statements: Sequence[str], rng: random.Random) -> Iterator[Example]:
    written = yaml.safe_load(_PATTERNS.read_bytes())
    slots = {name: words.split(", ") for name, words in written["classes"].items()}
    slots |= {name: lines.splitlines() for name, lines in written["phrases"].items()}
    plain = [text.rstrip(".") for text in statements if not re.search(r"[()<>|]", text)]
    slots["fact"] = [text for text in plain if len(text.split()) <= 16]
    slots["Name"] = [name for text in plain for name in names(text[1:])]
    slots["public_topic"] = [phrase for text in plain for phrase in _NOUN_PHRASE.findall(text)]
    slots["word"] = [phrase.split()[-1] for phrase in slots["public_topic"]]
    slots["long_topic"] = [phrase for text in plain for phrase in _LAST_PHRASE.findall(text)]
    slots["topic"] += ["<public_topic>", "<long_topic>", "<long_topic>"] * 2
    for role in ROLES:
        for pattern in written[role].splitlines():
            for _ in range(_DRAWS):
                yield Example(_expand(pattern, slots, rng), role, pattern)


def _expand(pattern: str, slots: Mapping[str, Sequence[str]], rng: random.Random) -> str:
    text, before = pattern, ""
    while text != before:
        before = text
        text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
        text = _SLOT.sub(lambda slot: rng.choice(slots[slot[1]]), text)
    return " ".join(text.split())


def _statements(data: Path) -> Iterator[str]:
    """Yield the sentences of claims.parquet, except those of BEGIN, which has small talk."""
    rows = _tune_rows(data / "real" / "claims.parquet", "dataset")
    texts = (row["response"] for row in rows if row["dataset"] != "begin")
    yield from dict.fromkeys(s.text for text in texts for s in split_sentences(text))


def _response_sentences(data: Path) -> Iterator[Example]:
    rows = _tune_rows(data / "faithfulness.parquet")
    for text in dict.fromkeys(s.text for row in rows for s in split_sentences(row["response"])):
        if mark := LIST_MARK.match(text):
            text = text[mark.end() :]
        if _PLAIN_REFUSAL.search(text):
            if not re.search(r"\b(?:but|although|while)\b", text, re.I):
                yield Example(text, "refusal", text)
        elif _PLAIN_ASIDE.search(text):
            yield Example(text, "aside", text)
        elif not _ABOUT_ITSELF.search(text) and not text.endswith((":", "?")):
            yield Example(text, "claim", text)


def _tune_rows(path: Path, *columns: str) -> list[dict[str, str]]:
    wanted = ["response", *columns]
    return pq.read_table(path, columns=wanted, filters=[("split", "=", "tune")]).to_pylist()
