import csv
import json
import random

import pyarrow.parquet as pq
import pytest

from cip.evaluate.benchmark.items import Item
from cip.evaluate.benchmark.mix import choose, quotas
from cip.evaluate.benchmark.padding import Padder
from cip.evaluate.benchmark.sources import read_items
from tests.corpora import noise
from tests.runs import write_lines


@pytest.fixture
def published(tmp_path):
    """Invented entries in each publisher's layout."""
    folder = tmp_path / "published"
    folder.mkdir()
    halu = [
        {
            "knowledge": f"Lamp {n} is teal{n}x. {noise(1, n)}",
            "question": f"What colour is lamp {n}?",
            "right_answer": f"teal{n}x",
        }
        for n in range(60)
    ]
    write_lines(folder / "qa_data.json", halu)
    pages = [
        {"title": t, "paragraph_text": f"{t} is wet.", "is_supporting": t == "Bog"}
        for t in ("Bog", "Fen")
    ]
    write_lines(
        folder / "m.jsonl",
        [
            {
                "id": "m",
                "question": "What is wet?",
                "paragraphs": pages,
                "answer": "Bog",
                "answer_aliases": ["the bog"],
            }
        ],
    )
    meta = {"model_id": 1, "story_id": "rain"}
    asked = {
        "uid": "q",
        "question": "What were sales?",
        "answer": 7.5,
        "answer_from": "table",
        "rel_paragraphs": [],
    }
    whole = {
        "questions": [
            {
                "question_id": 1,
                "given_info": "Rain is 30%.",
                "question": "Is it wet?",
                "answer": "no",
                "meta": meta,
            }
        ],
        "meta-models": [{"model_id": 1, "background": "Rain wets grass."}],
        "hotpot": [
            {
                "_id": "h",
                "question": "Who rows?",
                "answer": "Ann",
                "supporting_facts": [["Ann", 1]],
                "context": [["Ann", ["Ann is tall.", " Ann rows."]], ["Bo", ["Bo sails."]]],
            }
        ],
        "pqal": {
            "12": {
                "QUESTION": "Does it help?",
                "CONTEXTS": ["We asked.", "It helped."],
                "LABELS": ["AIM", "RESULTS"],
                "final_decision": "yes",
            }
        },
        "tat": [
            {
                "table": {"uid": "t", "table": [["Sales", "7.5"]]},
                "paragraphs": [{"order": 1, "text": "In millions."}],
                "questions": [asked],
            }
        ],
    }
    for name, content in whole.items():
        (folder / f"{name}.json").write_text(json.dumps(content), "utf-8-sig")
    with (folder / "text.csv").open("w") as file:
        csv.writer(file).writerows(
            [
                ["Scenario and Question", "Question Type", "Ground Truth"],
                ["Frost cracks pipes. Will frost crack one?", "x", "Yes"],
            ]
        )
    return folder


def test_each_format_is_read(published):
    items = {item.dataset: item for item in read_items([published])}
    assert {
        name: (item.answers, item.evidence or item.passages)
        for name, item in items.items()
        if name != "halueval"
    } == {
        "causalbench": (["yes"], ["Frost cracks pipes."]),
        "cladder": (["no"], ["Rain wets grass. Rain is 30%."]),
        "hotpotqa": (["Ann"], ["Ann rows."]),
        "musique": (["Bog", "the bog"], ["Bog is wet."]),
        "pubmedqa": (["yes"], ["It helped."]),
        "tatqa": (["7.5"], ["| Sales | 7.5 |"]),
    }
    assert items["hotpotqa"].distractors == ["Bo\nBo sails."]


def test_a_build_is_seeded_meets_its_mix_and_is_valid_input(cip, published, tmp_path):
    def build(name, *more):
        mix = (
            "--size",
            20,
            "--lengths",
            "1-2k=75,2-3k=25",
            "--positions",
            "start,end",
            "--datasets",
            "halueval",
        )
        done = cip(
            "benchmark", "build", published, "--output", tmp_path / name, *mix, "--strict", *more
        )
        assert (done.returncode, done.stderr) == (0, "")
        return pq.read_table(tmp_path / name).to_pylist()

    rows = build("a.parquet")
    assert rows == build("b.parquet") != build("c.parquet", "--seed", 1)
    assert sum(1000 <= row["tokens"] <= 2000 for row in rows) == 15
    for row in rows:
        at_its_place = (
            row["context"].startswith if row["position"] == "start" else row["context"].endswith
        )
        assert at_its_place(row["evidence"][0])
    assert "20 accepted" in cip("check", tmp_path / "a.parquet").stdout


def test_a_mix_beyond_the_sources_and_a_broken_line_are_told(cip, published, tmp_path):
    with (published / "qa_data.json").open("a") as file:
        file.write("{broken\n")
    mix = ("--size", 10, "--domains", "legal,general", "--lengths", "50-60k")
    done = cip(
        "benchmark", "build", published, "--output", tmp_path / "b.parquet", *mix, "--strict"
    )
    assert done.returncode == 1
    assert all(told in done.stderr for told in ("legal (0 of 5)", "50-60k (0 of 10)", "entry 61"))


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        (["--lengths", "long"], "4-8k"),
        (["--domains", "law"], "legal"),
        (["--positions", "end=x"], "above 0"),
        ([], "meta-models"),
    ],
)
def test_bad_usage_names_the_cure(cip, published, tmp_path, more, complaint):
    source = published if more else published / "questions.json"
    done = cip("benchmark", "build", source, "--output", tmp_path / "b.parquet", *more)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_both_mixes_are_met_where_a_greedy_choice_would_fail():
    cells = [("a", "medical"), ("a", "legal"), ("b", "medical")]
    items = [
        Item(d, str(n), "?", [], [], given_domain=domain) for d, domain in cells for n in range(9)
    ]
    chosen = choose(items, 10, {"a": 1, "b": 1}, {"medical": 1, "legal": 1}, random.Random(0))
    assert {(item.dataset, item.domain) for item in chosen} == {("a", "legal"), ("b", "medical")}
    assert quotas({"a": 1, "b": 1, "c": 1}, 10) == {"a": 4, "b": 3, "c": 3}


def test_no_distractor_tells_the_answer_or_shares_the_topic():
    texts = {"Ann rows.": "boats", "Bo met ANN.": "", "Rowing is rare.": "boats", "Cy sings.": ""}
    items = [
        Item("d", text, "Who rows?", ["Ann"], [text], topic=topic) for text, topic in texts.items()
    ]
    assert Padder(items).pad(items[0], 500, "start", random.Random(0)) == "Ann rows.\n\nCy sings."
