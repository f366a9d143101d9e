import json

import pytest

from cip.evaluate.compare import compare_run
from cip.evaluate.verdict import verdicts
from cip.records import Record
from cip.store.querying import reading
from tests.runs import query
from tests.store.builders import add_scores

NOTHING = dict.fromkeys(["claims", "ar", "ac", "ccs", "eid"])


def score(n, method, **changes):
    return {"record_id": f"r{n}", "method": method} | changes


def compared(results, run, metric="ar"):
    with reading(results) as connection:
        return [c for c in compare_run(connection, run.path.name) if c.metric == metric]


def test_repeats_are_averaged_and_dropped_pairs_are_explained(results):
    scores = [score(n, "direct", ar=n / 10) for n in range(9)]
    scores += [score(n, "cip", ar=ar, repeat=r) for n in range(6) for r, ar in enumerate([1, 0.5])]
    scores += [
        score(6, "cip", **NOTHING, status="error"),
        score(7, "cip", **NOTHING, status="abstained"),
    ]
    (found,) = compared(results, add_scores(results, scores))
    assert (found.method, found.baseline_method, found.n) == ("cip", "direct", 6)
    assert (found.mean, found.baseline_mean) == pytest.approx((0.75, 0.25))
    assert (found.dropped_failed, found.dropped_undefined, found.dropped_missing) == (1, 1, 1)


def test_targets_get_welchs_test_and_each_family_its_correction(results):
    scores = [
        score(n, method, target=target, ar=(n * step % 7) / 14 + 0.3 * (method == "cip"))
        for n in range(30)
        for target, method, step in [
            ("a", "direct", 2),
            ("a", "cip", 3),
            ("b", "direct", 4),
            ("b", "cip", 5),
        ]
    ]
    found = compared(results, add_scores(results, scores))
    assert (
        sorted((c.test, c.significant) for c in found)
        == [("paired", True)] * 2 + [("welch", False)] * 2
    )
    assert all(c.p_adjusted == min(2 * c.p, 1) for c in found)


def test_records_that_sent_no_query_are_compared_apart(results):
    asked = [{"query": "q", "status": "nothing_found"}]
    scores = [score(n, "direct", ar=0) for n in range(10)]
    scores += [score(n, "cip", ar=int(n < 4), searches=asked * (n < 4)) for n in range(10)]
    found = compared(results, add_scores(results, scores))
    assert [(c.subset, c.n, c.difference) for c in found] == [("all", 10, 0.4), ("no_query", 6, 0)]


@pytest.mark.parametrize(
    ("records", "ours", "tone", "words"),
    [
        (40, lambda n: n % 8 > 0, "better", "cip is right more often than direct."),
        (12, lambda n: True, "unclear", "not significant"),
        (40, lambda n: False, "worse", "cip is right less often than direct."),
        (40, lambda n: n % 2 == 1, "unclear", "no clear difference"),
        (3, lambda n: True, "unclear", "too few records"),
    ],
)
def test_the_verdict_claims_no_more_than_the_test(results, records, ours, tone, words):
    scores = [score(n, "direct", correct=n % 5 < 2) for n in range(records)]
    scores += [score(n, "cip", correct=ours(n)) for n in range(records)]
    (verdict,) = verdicts(compared(results, add_scores(results, scores), "accuracy"))
    assert words in verdict.headline
    assert verdict.tone == tone


def test_the_command_prints_text_and_strict_json(cip, results):
    add_scores(results, [score(n, "direct") for n in range(6)])
    assert "two methods or targets" in cip("compare", results.path).stderr
    add_scores(results, [score(n, method) for n in range(6) for method in ("direct", "cip")])
    text = cip("compare", results.path).stdout
    assert "the same on every record" in text
    assert "nan" not in text.lower()
    lines = cip("compare", results.path, "--format", "json").stdout.splitlines()
    assert {json.loads(line, parse_constant=pytest.fail)["n"] for line in lines} == {6}
    assert "There is no run" in cip("compare", results.path, "--run", "x").stderr


def test_the_six_dimensions(results):
    records = [
        Record("r0", "Why?", "One. Two.", ["x"], ["One.", "Two."]),
        Record("r1", "Why?", "One.\n\nTwo.", ["x"], ["One.", "Two."]),
        Record("r2", "Why?", "Long. " * 6000, ["x"]),
    ]
    scores = [
        score(0, "cip", correct=True, causal_claims=2, ccs=0),
        score(1, "cip", correct=False, judged=[{"verdict": "contradicted"}] * 2),
        score(2, "cip", correct=True, eid=2),
    ]
    add_scores(results, scores, records)
    assert query(results.path, "SELECT dimension, round(value, 2), n FROM dimensions") == [
        ("accuracy", 0.67, 3),
        ("causal_consistency", 0, 1),
        ("information_density", 4, 3),
        ("logical_consistency", 0.33, 3),
        ("long_text", 1, 1),
        ("multi_document", 0, 1),
    ]


def test_a_prompt_that_was_never_sent_adds_no_tokens(results):
    sent = score(0, "direct", input_tokens=70, output_tokens=5)
    refused = score(1, "direct", status="too_long", input_tokens=9000, output_tokens=None)
    add_scores(results, [sent, refused])
    assert query(results.path, "SELECT input_tokens FROM costs") == [(70,)]


def test_cost_latency_and_the_worst_records(results):
    scores = [
        score(n, "cip", correct=n > 0, cost_usd=0.5, answer_seconds=1, ar=n / 2) for n in range(3)
    ]
    add_scores(results, [*scores, score(2, "reactive", answer_seconds=4)])
    assert query(results.path, "SELECT cost_usd, usd_per_correct FROM costs")[0] == (1.5, 0.75)
    assert query(results.path, "SELECT saved_against_reactive FROM latency") == [(0.75,), (0,)]
    assert query(results.path, "SELECT record_id, badness FROM worst_records") == [
        ("r0", 2),
        ("r1", 0.5),
    ]
