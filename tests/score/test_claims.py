import pytest

from cip.score.claims.split import split_response


def claims(response, question="What happened?"):
    return [claim.text for claim in split_response(response, question).claims]


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (
            "Acme bought the mill and closed the port.",
            ["Acme bought the mill.", "Acme closed the port."],
        ),
        (
            "The drug caused nausea and headaches.",
            ["The drug caused nausea.", "The drug caused headaches."],
        ),
        (
            "Mara Voss, who joined in 2019, led the trial.",
            ["Mara Voss led the trial.", "Mara Voss joined in 2019."],
        ),
        (
            "Mara Voss, a surgeon, led the trial.",
            ["Mara Voss led the trial.", "Mara Voss is a surgeon."],
        ),
        (
            "Mara Voss led the trial. She resigned in May.",
            ["Mara Voss led the trial.", "Mara Voss resigned in May."],
        ),
        (
            "She describes ten days of tiredness, poor appetite and,",  # cut off by the token limit
            ["She describes ten days of tiredness.", "She describes poor appetite."],
        ),
        ("The Operator shall receive, store,", ["The Operator shall receive, store."]),
        ("The deal was between Acme and Borex.", ["The deal was between Acme and Borex."]),
        ("**The trial stopped** in May [1][2].", ["The trial stopped in May."]),
        ("<think>Maybe it was June.</think>The trial stopped.", ["The trial stopped."]),
        ("Step 1: I read it.\nFinal answer: The trial stopped.", ["The trial stopped."]),
        ("Sure! The trial stopped. Need more? I hope this helps.", ["The trial stopped."]),
        ("According to the sources, the trial stopped.", ["The trial stopped."]),
        (
            "Here is a summary:\n1. The trial stopped.\n2. The shares fell.",
            ["The trial stopped.", "The shares fell."],
        ),
        ("| Unit | Profit |\n|---|---|\n| Marine | 41.7 |", ["The Profit of Marine is 41.7."]),
    ],
)
def test_splitting(response, expected):
    assert claims(response) == expected


@pytest.mark.parametrize(
    ("question", "answer", "claim"),
    [
        ("Where is Acme based?", "Delhi", "Acme is based in Delhi."),
        ("Who led the trial?", "Mara Voss.", "Mara Voss led the trial."),
        ("When did the trial stop?", "May 2021", "The trial did stop in May 2021."),
        ("Did the drug cause the rash?", "Yes", "The drug did cause the rash."),
        ("Is the lease valid?", "No.", "The lease is not valid."),
    ],
)
def test_a_bare_answer_is_joined_with_its_question(question, answer, claim):
    assert claims(answer, question) == [claim]


@pytest.mark.parametrize(
    "response",
    [
        "Not in the sources.",
        "I don't know.",
        "The documents do not say how much was paid.",
        "There is not enough information to answer.",
        "I'm sorry, but I cannot answer that.",
    ],
)
def test_an_abstention_is_no_claim(response):
    split = split_response(response, "How much was paid?")
    assert (split.abstains, split.claims) == (True, [])


def test_a_partial_abstention_keeps_its_claim():
    split = split_response("The case settled in May, but the sources do not give the sum.", "Sum?")
    assert split.abstains
    assert [claim.text for claim in split.claims] == ["The case settled in May."]
