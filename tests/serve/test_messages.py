import json

import pytest

from cip.serve.messages import long_texts, question_in, with_text
from tests.corpora import noise

DOCUMENT, ASKED = noise(12), "Why did the pump fail?"


def said(role, content):
    return {"role": role, "content": content}


@pytest.mark.parametrize(
    "messages",
    [
        [said("user", f"{DOCUMENT}\n\n{ASKED}")],
        [said("user", f"{ASKED}\n\n{DOCUMENT}")],
        [said("user", f"{ASKED} {DOCUMENT}".replace("\n\n", " "))],
        [said("user", f"{DOCUMENT} {ASKED}".replace("\n\n", " "))],
        [said("user", f"Be brief.\nContext:\n{DOCUMENT}\nQuestion: {ASKED}\nAnswer:")],
        [said("user", f"<documents>\n{DOCUMENT}\n</documents>\n\n{ASKED} Be brief.")],
        [said("user", [{"type": "text", "text": DOCUMENT}, {"type": "text", "text": ASKED}])],
        [said("user", DOCUMENT), said("assistant", "I have read it."), said("user", ASKED)],
        [said("system", f"Be kind.\n\nSources:\n{DOCUMENT}"), said("user", ASKED)],
        [said("user", ASKED), said("assistant", None), said("tool", DOCUMENT)],
    ],
)
def test_the_document_and_the_question_are_found(messages):
    (long,) = long_texts(messages, 1000)
    assert question_in(messages, [long]) == ASKED
    assert ASKED not in long.document
    assert "Be " not in long.document
    assert len(long.document) > 0.8 * len(DOCUMENT)


@pytest.mark.parametrize(
    "message",
    [
        said("system", DOCUMENT),
        said("assistant", DOCUMENT),
        said("tool", json.dumps([DOCUMENT])),
        said("user", "Short."),
        said("user", 7),
    ],
)
def test_instructions_history_and_data_are_no_documents(message):
    assert long_texts([message, said("user", ASKED)], 1000) == []


def test_a_follow_up_borrows_the_question_before_it():
    messages = [
        said("user", f"{DOCUMENT}\n\n{ASKED}"),
        said("assistant", "Ice."),
        said("user", "When?"),
    ]
    assert question_in(messages, long_texts(messages, 1000)) == f"{ASKED} When?"


@pytest.mark.parametrize(
    "turns",
    [
        [f"Translate into French.\n\n{DOCUMENT}"],
        [f"{DOCUMENT}\n\nCan you proofread this?"],
        ["Who are you?", f"In German:\n{DOCUMENT}"],
        [f"{DOCUMENT}\n\n{ASKED}", "Now translate it into French."],
    ],
)
def test_a_task_that_needs_every_word_is_left_alone(turns):
    messages = [said("user", text) for text in turns]
    assert question_in(messages, long_texts(messages, 1000)) is None


def test_an_image_keeps_its_place():
    image, text = {"type": "image_url"}, {"type": "text", "text": "Old."}
    assert with_text(said("user", [image, text, text]), "New.")["content"] == [
        image,
        text | {"text": "New."},
    ]
