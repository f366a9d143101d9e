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
            ["She describes ten days of tiredness, poor appetite and."],
        ),
        ("The Operator shall receive, store,", ["The Operator shall receive, store."]),
        ("The deal was between Acme and Borex.", ["The deal was between Acme and Borex."]),
        ("**The trial stopped** in May [1][2].", ["The trial stopped in May."]),
        ("<think>Maybe it was June.</think>The trial stopped.", ["The trial stopped."]),
        ("Step 1: I read it.\nFinal answer: The trial stopped.", ["The trial stopped."]),
        ("Sure! The trial stopped. Need more? I hope this helps.", ["The trial stopped."]),
        ("Sorry to hear you're thinking of leaving. The trial stopped.", ["The trial stopped."]),
        ("First, we need net sales and total assets. The trial stopped.", ["The trial stopped."]),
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
        ("Is the lease valid?", "That claim is false.", "The lease is not valid."),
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


@pytest.mark.parametrize(
    "response",
    [
        "Hi there! Glad to assist. The lift takes 8 people.",
        "You asked how many people the lift takes. The lift takes 8 people.",
        "**Lift capacity**\n\nThe lift takes 8 people.\n\nGive me a shout if you need more!",
        "## Answer\nFirst, we need to find the capacity. The lift takes 8 people.",
        "Thanks for asking, the lift takes 8 people. Have a lovely day!",
        "Let me add that the lift takes 8 people.",
        "Thus, it can be inferred that the lift takes 8 people.",
        "It is also mentioned that the lift takes 8 people.",
        "The safety figures presented in the table indicate that the lift takes 8 people.",
        "Based on the figures in the safety report, the lift takes 8 people.",
        "The lift takes 8 people [Data: Units (3, 9); Notes (+more)].",
        "The lift takes 8 people [lift_guide.pdf#page=2][doc4].",
        "The lift takes 8 people ([guide 2, part 14](https://example.com/lift#p14)).",
        "That's a very wise thing to ask. The lift takes 8 people. Wishing you an easy move!",
        "The lift takes 8 people (Okafor et al., 2019).",
        "The lift takes 8 people (see page 12).¹",
        "The lift takes 8 people. Source: site survey",
        "The lift takes 8 people.[^a]\n\n[^a]: Site survey, 2019.",
        "The lift takes 8 people.\n\n**Sources:**\n\n1. Site survey, 2019\n2. Lift guide",
    ],
)
def test_what_surrounds_a_claim_is_left_out(response):
    assert claims(response, "How many people does the lift take?") == ["The lift takes 8 people."]


@pytest.mark.parametrize(
    "response",
    [
        "The contract does not allow it.",
        "We cannot deliver on Sundays.",
        "No card details were stored.",
        "The policy does not cover theft.",
        "The witness could not identify the driver.",
        "The study found no evidence of harm.",
        "Inspectors could not establish what caused the boiler leak.",
        "The odds ratio was 1.4 [1.1, 1.9].",
    ],
)
def test_a_claim_that_looks_like_none_is_kept(response):
    split = split_response(response, "What happened?")
    assert (split.abstains, [claim.text for claim in split.claims]) == (False, [response])


@pytest.mark.parametrize(
    "response",
    [
        "The firm holds $9 million of goodwill and patents.",
        "The drug improved the patients' sleep and appetite.",
        "Sales came from one customer, which is a clear risk.",
        "The toll rose to 71 by December 31, 2021, which suggests a trend.",
        "Its main exports are tin, copper, and zinc.",
    ],
)
def test_a_sentence_stays_whole_where_a_split_would_change_it(response):
    assert claims(response) == [response]


def test_a_friendly_sentence_on_the_questions_matter_is_a_claim():
    response = "Thanks for writing! Prams are welcome on the ferry. Enjoy the ferry!"
    assert claims(response, "May I take a pram on the ferry?") == [
        "Prams are welcome on the ferry."
    ]


def test_sources_that_were_asked_for_are_no_references():
    response = "Iron is easy to get.\n\nSources:\n- Lentils\n- Spinach"
    assert len(claims(response, "What are good sources of iron?")) == 3


@pytest.mark.parametrize(
    "response",
    [
        "The text does not say who built the mill. It only says that the mill burned in 1902.",
        "The report describes the fire, but it does not name the builder of the mill.",
        "I cannot tell who built the mill. Mills were usually built by the landowner. "
        "If you can share the deeds, I will take another look.",
    ],
)
def test_a_refusal_may_explain_itself(response):
    split = split_response(response, "Who built the mill?")
    assert (split.abstains, split.opens_by_abstaining, split.claims) == (True, True, [])


@pytest.mark.parametrize(
    ("question", "response"),
    [
        ("Who built the mill, and when did it burn?", "The builder is not stated. It burned."),
        ("Who built the mill?", "The text does not say, but it was probably Ann Hale."),
        ("Who built the mill?", "Ann Hale built the mill. The text gives no further details."),
        ("What were the fees?", "The text does not mention any fees. Therefore, the fees were 0."),
    ],
)
def test_an_answer_beside_a_refusal_is_scored(question, response):
    split = split_response(response, question)
    assert (split.abstains, len(split.claims)) == (True, 1)


def test_a_calculation_keeps_its_words_and_its_scope_and_loses_its_plan():
    response = (
        "The yield is calculated by dividing the crop by the area.\n"
        "Yield = Crop / Area\n\nFor 2021:\nCrop: 90 tonnes\nYield = (90 / 30)*1\n= 3 tonnes"
    )
    assert claims(response, "What was the yield?") == [
        "For 2021: Crop: 90 tonnes.",
        "For 2021: Yield = (90 / 30)*1 = 3 tonnes.",
    ]


def test_a_method_is_a_claim_where_nothing_is_worked_out():
    response = "The fee is calculated by dividing the rent by the area."
    assert claims(response, "How is the fee set?") == [response]


@pytest.mark.parametrize(
    ("question", "response", "claim"),
    [
        ("True or false: the bus runs daily.", "False", "It is not true that the bus runs daily."),
        ("Is the lease valid?", "That is incorrect.", "The lease is not valid."),
        ("Is the lease valid?", "Absolutely!", "The lease is valid."),
        ("Is the lease valid?", "Yes, the lease is valid.", "The lease is valid."),
        ("Which gas leaked? A) argon B) neon", "(B)", "Neon leaked."),
    ],
)
def test_verdicts_and_options_become_statements(question, response, claim):
    assert claims(response, question) == [claim]
