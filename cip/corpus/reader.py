"""Streams an input as rows, each accepted or rejected with its reason."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import islice

from cip.config import InputSettings
from cip.corpus.columns import Columns
from cip.corpus.drafts import Draft, Need, drafts
from cip.corpus.entries import Entry
from cip.corpus.ledger import Ledger
from cip.corpus.scan import Found, scan
from cip.corpus.values import as_text, valid_text
from cip.errors import CipError
from cip.records import Row, digest

_RECORD_COLUMNS = {
    "id": ("record_id", "question_id", "qid", "_id"),
    "question": ("query", "user_input"),
    "context": (
        *("contexts", "text", "document", "documents", "passage", "passages", "content"),
        *("retrieved_contexts", "retrieval_context"),
    ),
    "answers": (
        *("answer", "ground_truth", "ground_truths", "gold_answer", "gold_answers"),
        *("reference_answer", "expected_answer", "expected_output"),
    ),
    "evidence": ("gold_evidence",),
}
_RESPONSE_COLUMNS = {
    "response": ("completion", "prediction", "model_response", "actual_output"),
    "target": (),
    "method": (),
    "repeat": (),
}


def read_rows(settings: InputSettings, need: Need = "question") -> Iterator[Row]:
    """The input's rows, always in the same order.

    `need` is what a row must have besides its context. A missing file, a missing or ambiguous
    column and an input with no rows raise `CipError` from this call, before any iteration.
    """
    if settings.path is None:
        raise CipError("there is no input; give a file, folder, glob or s3:// prefix")
    questions = list(
        dict.fromkeys(as_text(text, "question").strip() for text in settings.questions)
    )
    if "" in questions:
        raise CipError("a --question is empty; write one or leave the option out")
    columns = _columns(settings, need)
    return islice(_rows(scan(settings.path, columns), columns, need, questions), settings.limit)


def read_cells(cells: Mapping[str, object], settings: InputSettings, need: Need) -> list[Draft]:
    """One row that is already in memory: a draft for each question that is asked of it."""
    entry = Entry("", tuple(cells), list(cells.values()))
    return list(drafts(entry, _columns(settings, need), need, settings.questions))


def _columns(settings: InputSettings, need: Need) -> Columns:
    required = ["context"]
    if need == "response" or (need == "question" and not settings.questions):
        required.append(need)
    usual = _RECORD_COLUMNS | _RESPONSE_COLUMNS if need == "response" else _RECORD_COLUMNS
    return Columns(usual, required, settings.columns)


def _rows(
    entries: Iterator[Found], columns: Columns, need: Need, questions: list[str]
) -> Iterator[Row]:
    with closing(Ledger()) as ledger:
        for found in entries:
            for draft in drafts(found.entry, columns, need, questions):
                if draft.error:
                    # A later response to the same record must still find its id free.
                    yield _reject(ledger, found.place, draft, draft.error, need != "response")
                elif need == "response":
                    yield _admit_response(ledger, found.place, draft)
                else:
                    yield _admit(ledger, found.place, draft)


def _admit(ledger: Ledger, place: str, draft: Draft) -> Row:
    record = draft.record
    record_id = record.id or digest(record.question, record.context)[:16]
    if not (first := ledger.claim(("id", record_id), place)):
        return Row(place, replace(record, id=record_id))
    error = f"duplicate id {record.id!r}, first used at {first.place}; give each row its own"
    if not record.id:
        error = f"duplicate of the question and context at {first.place}; remove one or add ids"
    return _reject(ledger, place, draft, error)


def _admit_response(ledger: Ledger, place: str, draft: Draft) -> Row:
    record, response = draft.record, draft.response
    assert response is not None
    content = digest(record.question, record.context)[:16]
    record_id = record.id or content
    first = ledger.claim(("id", record_id), place, content)
    if first and first.note != content:
        error = f"the id {record_id!r} has another question or context at {first.place}; change it"
        return _reject(ledger, place, draft, error)
    key = (record_id, response.target, response.method)
    while first := ledger.claim(("response", *key, response.repeat), place):
        if record.id or draft.repeat_given:
            error = (
                f"duplicate of the id, target, method and repeat at {first.place}; "
                "tell them apart with a target, method or repeat column"
            )
            return _reject(ledger, place, draft, error)
        response = replace(response, repeat=ledger.count(("repeats", *key)) + 1)
    return Row(place, replace(record, id=record_id), response=response)


def _reject(ledger: Ledger, place: str, draft: Draft, error: str, keep_id: bool = False) -> Row:
    """The row keeps its own id if it may and that is free. Otherwise its place gives it one."""
    given = draft.record.id
    record_id, attempt = given if keep_id else "", 0
    while not record_id or ledger.claim(("id", record_id), place):
        record_id = f"{given}{'~' if given else ''}rejected-{digest(place, attempt)[:12]}"
        attempt += 1
    return Row(place, replace(draft.record, id=record_id), valid_text(error), draft.response)
