"""What supports a claim."""

import json
import random
import shutil

import pytest

from cip.config import ScorerSettings
from cip.models.interface import Reply
from cip.records import Record
from cip.resources import VERIFIER_ADAPTER
from cip.score.scorer import Scorer
from tests.score.support_cases import CLAIMS, STACKED

each_claim = pytest.mark.parametrize(
    ("context", "claim", "is_supported"), CLAIMS, ids=[claim for _, claim, _ in CLAIMS]
)


def unrelated(rng, claim):
    """Return paragraphs on other matters, which use the claim's own numbers."""
    numbers = [word.strip(".,") for word in claim.split() if word[0].isdigit()] or ["57"]
    singers = ["The choir", "The organist", "Our conductor", "The soprano"]
    paragraphs = [
        f"{rng.choice(singers)} rehearsed {rng.choice(numbers)} airs in {rng.randint(2019, 2023)}.",
        f"{rng.choice(singers)} never sings carols. Correction: the anthem is now a psalm.",
        f"Is the vestry haunted? {rng.choice(singers)} wondered whether it was.",
        f"| Hymn | Verses |\n|---|---|\n| Evensong | {rng.choice(numbers)} |\n| Matins | 31 |",
    ]
    return rng.choices(paragraphs, k=rng.randint(1, 6))


@each_claim
def test_a_claim_gets_its_verdict_and_a_reason(score, context, claim, is_supported):
    result = score(claim, context)
    assert result.judged
    assert (result.ar == 1) is is_supported, [judged.reason for judged in result.judged]
    assert all(len(j.reason.split()) > 3 and j.reason.endswith(".") for j in result.judged)


@each_claim
def test_unrelated_text_changes_no_verdict(score, context, claim, is_supported):
    rng = random.Random(claim)
    # Text that went on under the context's last heading would not be unrelated.
    closing = ["# Music"] if "\n#" in context else []
    padded = "\n\n".join([*unrelated(rng, claim), context, *closing, *unrelated(rng, claim)])
    plain, noisy = ([j.verdict for j in score(claim, text).judged] for text in (context, padded))
    assert noisy == plain


@pytest.mark.parametrize(
    ("context", "claim", "decided_by", "reason"),
    [
        (
            STACKED,
            "Operating income in 2023 was $1,302 million.",
            "scope",
            "It says $1,302 million, but the table gives 1,577 (in millions) for "
            "“Operating income” under “December 31, 2023”.",
        ),
        (
            STACKED,
            "Growth = (9,410 - 8,250) / 8,250 = 0.24.",
            "arithmetic",
            "(9,410 - 8,250) / 8,250 is 0.1406, not 0.24.",
        ),
        (
            "Harnwell sued Tessaly.",
            "Tessaly sued Harnwell.",
            "parties",
            "The source has “Tessaly” and “Harnwell” the other way round: “Harnwell sued Tessaly”.",
        ),
    ],
)
def test_a_reason_names_what_to_look_at(score_by_graph, context, claim, decided_by, reason):
    (judged,) = score_by_graph(claim, context).judged
    assert (judged.verdict, judged.decided_by, judged.reason) == (
        "contradicted",
        decided_by,
        reason,
    )


def test_a_result_is_not_supported_by_a_wrong_input(score_by_graph):
    response = "Operating income in 2023 was $1,302 million. Margin = $1,302 / $9,410 = 13.8%."
    assert score_by_graph(response, STACKED).ac == 0


def test_the_search_for_inputs_lets_few_numbers_pass(score_by_graph):
    passed = [
        tenths
        for tenths in range(50, 400, 7)
        if score_by_graph(f"The operating margin in 2023 was {tenths / 10}%.", STACKED).ar == 1
    ]
    assert passed == []


def test_an_amount_that_the_question_supposes_may_be_an_input(score_by_graph):
    context, question = "Tickets cost $12.", "How much do 3 tickets cost?"
    right, wrong = (score_by_graph(f"3 tickets cost ${n}.", context, question) for n in (36, 38))
    assert (right.ar, wrong.ar) == (1, 0)


def test_a_source_on_another_matter_contradicts_nothing(score):
    (judged,) = score("Margins help investors to compare the costs of rival firms.", STACKED).judged
    assert judged.verdict == "unsupported"


def test_a_paraphrase_finds_a_source_that_shares_few_of_its_words(score):
    context = (
        "Mara Quill wrote her first music for a school play in Leeds.\n\n"
        "Quill was the mother of two sons.\n\nQuill's father was a gifted {}."
    )
    claim = "A parent of Mara Quill had a talent for music."
    assert score(claim, context.format("violinist")).ar == 1
    assert score(claim, context.partition("\n")[0]).ar == 0


def test_a_calibration_of_the_first_release_still_works(tmp_path):
    shutil.copytree(VERIFIER_ADAPTER, tmp_path / "adapter")
    names = "in_best in_premise new_share new_words new_names known_pairs length path veto bare"
    stored = {
        "format": 1,
        "claim": dict.fromkeys(names.split(), 0.0) | {"bias": 0.0, "entailment": 1.0},
        "response": {"bias": 0.0, "weakest": 1.0, "all": 0.0},
    }
    (tmp_path / "adapter" / "calibration.json").write_text(json.dumps(stored))
    scorer = Scorer(ScorerSettings(adapter=str(tmp_path / "adapter")))
    record = Record("r", "", "The barn was painted blue.")
    replies = (Reply("The barn was blue."), Reply("The barn was sold to farmers."))
    assert [scorer.score(record, reply).ar for reply in replies] == [1, 0]


@pytest.mark.parametrize(
    ("context", "ar"),
    [
        ("The merger closed. A reporter asked whether Norvik Bank had financed it.", 0),
        ("The merger closed. Norvik Bank financed it. A reporter asked whether it was wise.", 1),
    ],
)
def test_a_bare_answer_must_be_asserted_by_the_source(score, context, ar):
    assert score("Norvik Bank", context, "Which bank financed the merger?").ar == ar
