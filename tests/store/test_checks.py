import json

import pytest

from cip.resources import SCHEMAS
from cip.store.checks import Scope, check_run
from cip.store.loading import loaded
from tests.store.builders import add_run

ONE = "WHERE record_id = 'r0'"
SPOILERS = {
    "records_match_input": f"DELETE FROM record_rows {ONE}",
    "record_ids_unique": "UPDATE record_rows SET record_id = 'r0'",
    "some_record_accepted": "UPDATE record_rows SET status = 'rejected'",
    "scores_match_input": f"DELETE FROM scores {ONE}",
    "score_keys_unique": "UPDATE scores SET record_id = 'r0'",
    "status_known": f"UPDATE scores SET status = 'odd' {ONE}",
    "failed_share": f"UPDATE scores SET status = 'too_long' {ONE}",
    "ar_in_range": f"UPDATE scores SET ar = 'NaN' {ONE}",
    **{
        f"{name}_in_range": f"UPDATE scores SET {name} = -2 {ONE}"
        for name in ("ar_graph", "ccs", "support", "f1", "eid", "ac")
    },
    **{
        f"{name}_present_when_ok": f"UPDATE scores SET {name} = NULL {ONE}"
        for name in ("claims", "ar", "ac", "ccs", "eid")
    },
}


def failed_checks(results, statement):
    run = add_run(results)
    with loaded(results) as connection:
        connection.execute(statement)
        checks = check_run(connection, run.path.name, Scope(2, [("t", "direct", 0)], 2, 2), 0.05)
    return {check.name for check in checks if not check.passed}


def test_a_sound_run_passes(results):
    assert failed_checks(results, "SELECT 1") == set()


def test_a_run_of_abstentions_passes(results):
    assert not failed_checks(results, "UPDATE scores SET status = 'abstained', ar = NULL")


def test_a_run_without_scores_fails(results):
    assert "scores_match_input" in failed_checks(results, "DELETE FROM scores")


@pytest.mark.parametrize("name", SPOILERS)
def test_each_expectation_can_fail(results, name):
    assert failed_checks(results, SPOILERS[name]) == {name}


def test_no_expectation_lacks_such_a_test():
    suites = (json.loads(path.read_text()) for path in (SCHEMAS / "expectations").iterdir())
    assert {e["meta"]["name"] for suite in suites for e in suite["expectations"]} == set(SPOILERS)
