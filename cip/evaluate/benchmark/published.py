"""Turn one entry of each published set into items, in its publishers' own format."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from cip.evaluate.benchmark.items import Item
from cip.records import digest

Entry = Mapping[str, Any]


@dataclass(frozen=True)
class Format:
    dataset: str
    keys: set[str]  # by which an entry is known
    read: Callable[[Entry], Iterator[Item]]


def _halueval(entry: Entry) -> Iterator[Item]:
    question, knowledge = entry["question"], entry["knowledge"].strip()
    key = digest(question, knowledge)[:12]
    yield Item("halueval", key, question, [entry["right_answer"]], [knowledge])


def _cladder(entry: Entry) -> Iterator[Item]:
    """The entry's `background` is its own, or was put in from its model."""
    yield Item(
        "cladder",
        str(entry["question_id"]),
        entry["question"],
        [entry["answer"]],
        [f"{entry['background']} {entry['given_info']}".strip()],
        topic=entry["meta"]["story_id"],
    )


def _causalbench(entry: Entry) -> Iterator[Item]:
    """Written from the publishers' data card, and never tried on their files."""
    if "Scenario and Question" in entry:
        *told, question = re.split(r"(?<=[.!?])\s+", entry["Scenario and Question"].strip())
        scenario, question = " ".join(told), question.removeprefix("Question:").strip()
        scenario = scenario or question
    else:
        scenario, question = entry.get("Code") or entry["Mathematical Scenario"], entry["Question"]
    answer = entry["Ground Truth"].strip().lower()
    key = digest(scenario, question)[:12]
    yield Item("causalbench", key, question, [answer], [scenario.strip()], topic=scenario[:60])


def _hotpotqa(entry: Entry) -> Iterator[Item]:
    pages = dict(entry["context"])
    needed = dict.fromkeys(title for title, _ in entry["supporting_facts"])
    texts = {title: f"{title}\n{''.join(sentences).strip()}" for title, sentences in pages.items()}
    yield Item(
        "hotpotqa",
        entry["_id"],
        entry["question"],
        [entry["answer"]],
        [texts[title] for title in needed],
        [pages[title][number].strip() for title, number in entry["supporting_facts"]],
        [text for title, text in texts.items() if title not in needed],
    )


def _musique(entry: Entry) -> Iterator[Item]:
    def texts(supporting: bool) -> list[str]:
        chosen = (p for p in entry["paragraphs"] if p["is_supporting"] == supporting)
        return [f"{p['title']}\n{p['paragraph_text'].strip()}" for p in chosen]

    answerable = entry.get("answerable", True)
    yield Item(
        "musique",
        entry["id"] + ("" if answerable else "-unanswerable"),
        entry["question"],
        [entry["answer"], *entry.get("answer_aliases", [])] if answerable else [],
        texts(True),
        [text.partition("\n")[2] for text in texts(True)],
        texts(False),
        topic=entry["id"],
    )


def _pubmedqa(entry: Entry) -> Iterator[Item]:
    sections = [section.strip() for section in entry["CONTEXTS"]]
    labelled = zip(entry.get("LABELS") or [], sections, strict=False)
    yield Item(
        "pubmedqa",
        entry["key"],
        entry["QUESTION"],
        [entry["final_decision"]],
        ["\n".join(sections)],
        [section for label, section in labelled if "RESULT" in label],
        given_domain="medical",
    )


def _tatqa(entry: Entry) -> Iterator[Item]:
    table = "\n".join(f"| {' | '.join(row)} |" for row in entry["table"]["table"])
    paragraphs = {str(p["order"]): p["text"].strip() for p in entry["paragraphs"]}
    for asked in entry["questions"]:
        answer, source = asked["answer"], asked["answer_from"]
        quoted = [paragraphs[str(order)] for order in asked["rel_paragraphs"]]
        yield Item(
            "tatqa",
            asked["uid"],
            asked["question"],
            [", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)],
            ["\n".join([*paragraphs.values(), table])],
            [table] if "table" in source else quoted,
            topic=entry["table"]["uid"],
            given_domain="financial",
        )


FORMATS = (
    Format("halueval", {"knowledge", "question", "right_answer"}, _halueval),
    Format("cladder", {"question_id", "given_info", "question"}, _cladder),
    Format("causalbench", {"Question Type", "Ground Truth"}, _causalbench),
    Format("hotpotqa", {"supporting_facts", "context"}, _hotpotqa),
    Format("musique", {"paragraphs", "question"}, _musique),
    Format("pubmedqa", {"QUESTION", "CONTEXTS"}, _pubmedqa),
    Format("tatqa", {"table", "paragraphs", "questions"}, _tatqa),
)
DATASETS = tuple(known.dataset for known in FORMATS)
