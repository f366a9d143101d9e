import re
import shutil

import pytest

from cip.config import ExtractorSettings
from cip.errors import CipError
from cip.extract import notation
from cip.extract.adapter import adapter_folder
from cip.extract.readers import open_reader
from cip.graph import Triple
from cip.models.local.completers import TransformersCompleter
from cip.resources import EXTRACTOR_ADAPTER
from tests.llm_server import Answer, LlmServer
from tests.refining import refiner


@pytest.fixture(scope="module")
def shipped():
    return refiner(ExtractorSettings(ranker=None, rules=False))


def test_the_notation_reads_what_it_writes():
    triples = [
        Triple("Rain", "causes", "the flood", "causal"),
        Triple("Acme", "owns", "the mine", "factual"),
        Triple("the mine", "is", "deep", "attribute"),
    ]
    reply = notation.write_causes(triples) + notation.write_facts(triples)
    assert notation.parse(reply) == notation.Reading(triples)
    assert re.fullmatch(notation.GRAMMAR, reply)


def test_the_shipped_adapter_gives_all_three_types(shipped):
    text = (
        "The outage was caused by a faulty relay. Mara Voss is a surgeon. "
        "The clinic bought a scanner. The vaccine did not cause the rash."
    )
    edges = shipped("", text).graph.edges
    assert [(e.source, e.target) for e in edges if e.type == "causal"] == [
        ("a faulty relay", "The outage")
    ]
    assert {edge.type for edge in edges} == {"causal", "attribute", "factual"}
    assert len({edge.strength for edge in edges}) > 2
    assert all(edge.target in text[edge.start_char : edge.end_char] for edge in edges)


def test_the_engine_for_cuda_reads_as_the_quantised_one_does(shipped):
    sentence = "The outage was caused by a faulty relay."
    prompt = notation.prompt(sentence)
    engine = TransformersCompleter(ExtractorSettings().model, EXTRACTOR_ADAPTER, prompt)
    done, _ = engine.complete([prompt, notation.prompt("A far longer sentence pads that one.")], 24)
    triple = notation.parse(done.text, done.pieces).triples[0]
    assert (triple.source, triple.target) == ("a faulty relay", "The outage")
    assert 0.5 < triple.confidence < 1


def test_an_adapter_that_changes_nothing_is_refused(tmp_path, monkeypatch):
    from safetensors.torch import load_file, save_file

    weights = shutil.copytree(EXTRACTOR_ADAPTER, tmp_path / "dead") / "adapter_model.safetensors"
    save_file({name: tensor * 0 for name, tensor in load_file(weights).items()}, weights)
    monkeypatch.setenv("CIP_CACHE", str(tmp_path / "cache"))
    with pytest.raises(CipError, match="does not change the model's output"):
        open_reader(ExtractorSettings(adapter=str(weights.parent)))


def test_an_adapter_for_another_model_is_refused_before_loading():
    with pytest.raises(CipError, match="was trained on HuggingFaceTB/SmolLM2-135M-Instruct"):
        adapter_folder(ExtractorSettings(model="someone/else"))


def test_bad_model_output_is_counted():
    replies = {
        "Frost": "Frost > ruined the crop",
        "Hail": "Locusts > the roof",
        "Wind": "I am sorry, what?",
        "Snow": "",
        "Rain": Answer("none\nfact Rain | fi", "length"),
    }

    def reply(body):
        sentence = body["messages"][-1]["content"].rpartition("Text: ")[2]
        return replies.get(sentence.split()[0], "none")

    text = "Frost ruined the crop. Hail hit the roof. Wind blew. Snow fell. Rain filled the tank."
    with LlmServer(reply) as server:
        settings = ExtractorSettings(backend="openai", model="m", base_url=server.url, ranker=None)
        extraction = refiner(settings)("", text).extraction
    assert [edge.source for edge in extraction.graph.edges] == ["Frost"]
    assert extraction.faults == {"unanchored": 1, "malformed": 1, "empty": 1, "cut_off": 1}


def test_rules_add_what_the_model_misses():
    with LlmServer(lambda body: "none") as server:
        served = {"backend": "openai", "model": "m", "base_url": server.url}
        alone, completed = (
            open_reader(ExtractorSettings(**served, rules=rules)).read(["Acme owns the mine."])[0]
            for rules in (None, True)
        )
    assert alone.triples == []
    assert completed.triples == [Triple("Acme", "owns", "the mine", "factual", 0.8)]
