import json
import tracemalloc

import pytest

from cip.config import InputSettings
from cip.corpus import limits
from cip.corpus.reader import read_rows
from cip.errors import CipError
from cip.records import GivenResponse, Record, digest
from cip.search.pages import read_pages
from cip.search.results import Hit

ROW = {"question": "Why?", "context": "Rain."}


def test_a_record_keeps_its_gold_and_other_columns(save, read):
    row = {**ROW, "id": 7, "answers": ["rain", 2], "evidence": "Rain.", "weight": float("nan")}
    [found] = read(save("a.jsonl", [row]))
    assert found.place == "a.jsonl, line 1"
    assert found.record == Record("7", "Why?", "Rain.", ["rain", "2"], ["Rain."], {"weight": None})


def test_a_missing_id_is_a_hash_and_lists_are_joined(save, read):
    context = ["One.", {"title": "T", "text": "Two."}, None, {"text": "Three."}]
    [found] = read(save("a.jsonl", [{"query": "Why?", "documents": context}]))
    assert found.record.context == "One.\n\nT\nTwo.\n\nThree."
    assert found.record.id == digest("Why?", found.record.context)[:16]


@pytest.mark.parametrize(
    ("cell", "answers"),
    [
        (None, None),
        ("", None),
        ([], []),
        ("[]", []),
        ("NA", ["NA"]),
        (0, ["0"]),
        (False, ["no"]),
        ('["a", 1.50]', ["a", "1.50"]),
        ("['a', \"b's\"]", ["a", "b's"]),
        ("['a' 'b']", ["a", "b"]),
        ("[sic] a [b]", ["[sic] a [b]"]),
        ({"text": ["a"], "answer_start": [3]}, ["a"]),
    ],
)
def test_gold_answers(save, read, cell, answers):
    [found] = read(save("a.jsonl", [{**ROW, "Ground Truth": cell}]))
    assert (found.error, found.record.answers) == (None, answers)


def test_text_is_valid_and_composed(save, read):
    row = {"question": "Cafe\u0301?", "context": "a\ud800b", "k\udc00": ["\ud800"]}
    [found] = read(save("a.jsonl", [row]))
    assert (found.record.question, found.record.context) == ("Caf\xe9?", "a\ufffdb")
    assert found.record.metadata == {"k\ufffd": ["\ufffd"]}


def test_bad_rows_are_rejected_with_unique_stable_ids(save, read, monkeypatch):
    good = {**ROW, "id": "a"}
    empty = {"id": "b", "question": "Why?", "context": " "}
    path = save("a.jsonl", [good, good, good, ROW, ROW, empty, {"context": "Rain."}, 3])
    rows = read(path)
    assert [row.error is None for row in rows] == [1, 0, 0, 1, 0, 0, 0, 0]
    assert "duplicate id 'a', first used at a.jsonl, line 1" in rows[2].error
    assert "a.jsonl, line 4" in rows[4].error
    assert (rows[5].record.id, rows[5].record.question) == ("b", "Why?")
    assert len({row.record.id for row in rows}) == 8
    monkeypatch.chdir(path.parent)
    assert read("a.jsonl") == rows
    assert read(path, limit=3) == rows[:3]


def test_a_record_over_the_limit_is_rejected_without_its_text(save, read):
    rows = read(save("a.jsonl", [{**ROW, "context": "x" * (limits.RECORD_CHARS + 1)}, ROW]))
    assert "over the limit of 5,000,000" in rows[0].error
    assert (rows[0].record.context, rows[1].error) == ("", None)


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("", {}, "has no rows"),
        ("question,context\n", {}, "has no rows"),
        ("questoin,context\nq,c", {}, r"--set input.columns.question=questoin, or ask with"),
        ("question,text,documents\nq,c,d", {}, "both 'text' and 'documents' could be the context"),
        ("question,context,Context\nq,c,d", {}, "both 'context' and 'Context'"),
        ("question,context\nq,c", {"columns": {"id": "key"}}, "no 'key' column"),
        ("question,context\nq,c", {"questions": [" "]}, "--question is empty"),
    ],
)
def test_unusable_input_raises_before_iteration(save, content, settings, message):
    with pytest.raises(CipError, match=message):
        read_rows(InputSettings(path=str(save("a.csv", content)), **settings))


def test_our_name_and_a_chosen_name_settle_a_tie(save, read):
    path = save("a.jsonl", [{**ROW, "text": "Snow.", "qa": {"ask": "How?"}}])
    assert read(path)[0].record.context == "Rain."
    [found] = read(path, columns={"context": "TEXT", "question": "qa.ask"})
    assert (found.record.question, found.record.context) == ("How?", "Snow.")
    assert found.record.metadata["context"] == "Rain."


def test_questions_are_asked_only_of_rows_without_one(save, read):
    path = save("a.jsonl", [{"id": "a", "context": "Rain."}, {**ROW, "id": "b"}])
    asked = [(r.record.id, r.record.question) for r in read(path, questions=["Who?", "When?"])]
    assert asked == [("a-q1", "Who?"), ("a-q2", "When?"), ("b", "Why?")]
    assert [(r.record.question, r.error) for r in read(path, "context")] == [
        ("", None),
        ("Why?", None),
    ]


def test_responses_share_a_record(save, read):
    row = {**ROW, "id": "a", "response": "Rain."}
    rows = read(
        save(
            "a.jsonl",
            [
                {**row, "repeat": "x"},
                row,
                {**row, "target": "t", "method": "m", "repeat": 2.0, "response": None},
                row,
                {**row, "target": "u", "context": "Snow."},
            ],
        ),
        "response",
    )
    assert [(r.record.id, r.response) for r in rows if not r.error] == [
        ("a", GivenResponse("Rain.")),
        ("a", GivenResponse("", "t", "m", 2)),
    ]
    assert "whole number" in rows[0].error
    assert "duplicate" in rows[3].error
    assert "another question or context" in rows[4].error
    assert len({row.record.id for row in rows}) == 4


def test_responses_without_ids_count_as_repeats(save, read):
    rows = read(save("a.csv", "context,response\nRain.,a\nRain.,\nRain.,c\n"), "response")
    assert [(r.response.text, r.response.repeat) for r in rows] == [("a", 0), ("", 1), ("c", 2)]
    assert len({row.record.id for row in rows}) == 1
    with pytest.raises(CipError, match="no 'response' column"):
        read(save("b.jsonl", [ROW]), "response")


def test_memory_does_not_grow_with_the_rows(save):
    path = save("a.jsonl", [{**ROW, "id": number} for number in range(3000)])
    rows = read_rows(InputSettings(path=str(path)))
    next(rows)
    tracemalloc.start()
    accepted = sum(row.error is None for row in rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accepted == 2999
    assert peak < 150_000


def test_pages(save, caplog):
    pages = [{"title": "T", "text": "One.", "url": "u"}, {"text": ""}, {"Content": "Two."}]
    assert list(read_pages(str(save("p.jsonl", pages)))) == [
        Hit("T", "u", "One."),
        Hit("", "p.jsonl, line 3", "Two."),
    ]
    assert "p.jsonl, line 2 is left out" in caplog.text
    with pytest.raises(CipError, match="no 'text' column"):
        read_pages(str(save("q.json", json.dumps([{"title": "T"}]))))
