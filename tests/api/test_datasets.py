import json

import pytest
import ray

import cip
from tests.runs import cases, light_settings

pytestmark = pytest.mark.usefixtures("shared_ray")


def test_each_row_of_a_dataset_comes_out_scored_or_rejected(server):
    rows = [case | {"team": n} for n, case in enumerate(cases(3))]
    rows[2]["context"] = " "
    dataset = ray.data.from_items(rows).rename_columns({"question": "query"})
    scored = cip.apply(dataset, light_settings(server.url), methods="direct,cip-focused")
    assert not server.requests
    found = [(json.loads(r["metadata"])["team"], r["status"], r["ar"]) for r in scored.take_all()]
    assert sorted(found) == [(0, "ok", 1)] * 2 + [(1, "ok", 1)] * 2 + [(2, "rejected", None)]


def test_a_dataset_is_refined_or_scored_without_a_target(server):
    dataset = ray.data.from_items([cases(1)[0] | {"response": "A goat caused outage 0."}])
    (refined,) = cip.apply(dataset, light_settings(server.url), task="refine").take_all()
    assert "A storm → outage 0" in refined["prompt"]
    (scored,) = cip.apply(dataset, light_settings(server.url), task="score").take_all()
    assert (scored["ar"], scored["correct"], len(scored["judged"])) == (0, False, 1)
    assert not server.requests
