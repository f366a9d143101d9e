from xml.etree import ElementTree

import numpy as np
import pytest

from cip.config import Thresholds
from cip.evaluate.metrics import Arm, read_arms
from cip.metrics import METRICS
from cip.nightly.gate import GATED, Gate, regression_gates, threshold_gates
from cip.nightly.notices import announce, junit
from cip.records import Record
from cip.store.querying import reading
from tests.llm_server import LlmServer
from tests.store.builders import add_scores


def arm(target="t", size=50, **values):
    return Arm(target, "cip", {name: np.zeros(size) + values.get(name, 0.5) for name in METRICS})


def failed(gates):
    return [gate.name for gate in gates if gate.passed is False]


@pytest.mark.parametrize("name", GATED)
def test_a_uniform_change_for_the_worse_is_a_regression_and_its_opposite_is_none(name):
    worse = -0.01 if name in ("accuracy", "ar", "ccs", "eid") else 0.01
    assert failed(regression_gates([arm(**{name: 0.5 + worse})], [arm()], 0.05)) == [name]
    assert failed(regression_gates([arm(**{name: 0.5 - worse})], [arm()], 0.05)) == []


def test_noise_raises_few_alarms_over_all_tests_together():
    rng = np.random.default_rng(0)

    def night():
        return [arm(t, 12, **{name: rng.random(12) for name in GATED}) for t in "ab"]

    alarms = sum(bool(failed(regression_gates(night(), night(), 0.05))) for _ in range(300))
    assert 0 < alarms <= 0.07 * 300


def test_a_baseline_with_nothing_in_common_fails_and_an_added_target_does_not():
    assert failed(regression_gates([arm("new")], [arm("old")], 0.05)) == ["baseline"]
    assert failed(regression_gates([arm("new"), arm("old")], [arm("old")], 0.05)) == []


def test_thresholds_bound_from_the_right_side():
    limits = Thresholds(ar=0.6, accuracy=0.5, abstention=0.4, errors=0.5, eid=0, ccs=1)
    gates = threshold_gates([arm(eid=np.nan, ccs=np.nan)], limits)
    assert failed(gates) == ["ar", "eid", "abstention"]


def test_records_pair_by_id_and_content_whatever_their_order(results):
    def run(*records):
        scores = [{"record_id": name, "ar": ar} for name, _, ar in records]
        return add_scores(results, scores, [Record(name, "?", text) for name, text, _ in records])

    before = run(("a", "A.", 0.1), ("b", "B.", 0.2), ("c", "C.", 0.3))
    after = run(("c", "C.", 1), ("b", "Edited.", 1), ("a", "A.", 1))
    with reading(results) as connection:
        (earlier,) = read_arms(connection, before.path.name, after.path.name)
    np.testing.assert_equal(earlier.values["ar"], [0.3, np.nan, 0.1])


def test_junit_counts_and_keeps_text_as_text():
    gates = [Gate("check", "a", True, ""), Gate("regression", "ar", False, "<b>\x01", "t&", "m")]
    (suite,) = ElementTree.fromstring(junit([*gates, Gate("threshold", "ccs", None, "")]))
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert suite[1].get("name") == "ar of t&/m"
    assert suite[1][0].get("message") == "<b>\ufffd"


def test_a_refusing_webhook_is_a_warning_that_hides_its_address(results, caplog):
    with LlmServer() as hook:
        announce(results, "r", [], f"{hook.url}/secret-part")
    assert len(hook.requests) == 1
    assert "HTTP 404" in caplog.text
    assert "secret-part" not in caplog.text
