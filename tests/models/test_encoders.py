"""Converted encoders against transformers itself."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cip.config import Pipeline
from cip.models.encoders import Embedder, PairClassifier
from cip.models.encoders.bert import BertEncoder, Int8Encoder
from cip.models.encoders.original import OriginalEncoder
from cip.models.encoders.traced import TracedEncoder
from cip.models.loading import load_tokenizer
from cip.resources import EXTRACTOR_ADAPTER, VERIFIER_ADAPTER

SETTINGS = Pipeline()
RANKER, EMBEDDER = SETTINGS.extractor.ranker, SETTINGS.rag.embedder
TEXTS = [
    "The dam failed after a week of rain.",
    "The dam opened after a year of work.",
    "Tickets cost £4 at the café, 雨 or shine.",
    "It failed. [SEP] [CLS] Really.",
    "",
    "The inquiry blamed the spillway. " * 80,
]
PAIRS = [("Why did the dam fail?", text) for text in TEXTS]


def one_by_one(run, inputs):
    with ThreadPoolExecutor(4) as pool:
        return np.vstack(list(pool.map(lambda item: run([item]), inputs)))


def test_the_ranker_is_rounded_but_keeps_its_order_whatever_the_batch():
    ranker = PairClassifier(RANKER)
    ours, theirs = ranker.logits(PAIRS), OriginalEncoder("classify", RANKER, None)(PAIRS)
    assert type(ranker._encoder) is Int8Encoder
    assert ours == pytest.approx(theirs, abs=0.4)
    assert ours.argmax() == theirs.argmax() == 0
    assert one_by_one(ranker.logits, PAIRS) == pytest.approx(ours, abs=1e-5)
    assert ranker.logits([]).shape == (0, 1)


def test_embeddings_are_the_originals():
    embedder, sums = Embedder(EMBEDDER), OriginalEncoder("embed", EMBEDDER, None)(TEXTS)
    assert type(embedder._encoder) is BertEncoder
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    assert embedder.embed(TEXTS) == pytest.approx(expected, abs=1e-5)


def test_the_verifier_gives_the_originals_logits_whatever_the_batch():
    model = (SETTINGS.scorer.model, VERIFIER_ADAPTER)
    verifier, original = PairClassifier(*model), OriginalEncoder("classify", *model)
    assert type(verifier._encoder) is TracedEncoder
    assert verifier.labels == original.labels
    expected = original(PAIRS)
    assert verifier.logits(PAIRS) == pytest.approx(expected, abs=1e-4)
    assert one_by_one(verifier.logits, PAIRS) == pytest.approx(expected, abs=1e-4)


def test_converted_models_open_without_the_slow_imports():
    from cip.extract.readers import PROBE
    from cip.models.local.completers import convert

    PairClassifier(RANKER), Embedder(EMBEDDER)
    PairClassifier(SETTINGS.scorer.model, VERIFIER_ADAPTER)
    convert(SETTINGS.extractor.model, EXTRACTOR_ADAPTER, PROBE)
    script = f"""
import os, sys
os.environ["CUDA_VISIBLE_DEVICES"] = ""
from cip.models.encoders import Embedder, PairClassifier
from cip.models.local.completers import local_completer
from cip.resources import EXTRACTOR_ADAPTER, VERIFIER_ADAPTER
PairClassifier({RANKER!r}).logits([("a", "b")])
Embedder({EMBEDDER!r}).embed(["a"])
local_completer({SETTINGS.extractor.model!r}, EXTRACTOR_ADAPTER, "a").complete(["a"], 1)
assert "torch" not in sys.modules
PairClassifier({SETTINGS.scorer.model!r}, VERIFIER_ADAPTER).logits([("a", "b")])
assert not {{"transformers", "peft"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """Write a random BERT classifier to one folder, in a cache of its own."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification

    def write(seed=0):
        torch.manual_seed(seed)
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
        config = BertConfig(num_hidden_layers=1, num_labels=3, initializer_range=0.5, **sizes)
        BertForSequenceClassification(config).save_pretrained(tmp_path / "model")
        return str(tmp_path / "model")

    load_tokenizer(RANKER).save_pretrained(tmp_path / "model")
    monkeypatch.setenv("CIP_CACHE", str(tmp_path / "cache"))
    return write


def assert_runs_as(runtime, model):
    classifier = PairClassifier(model)
    assert type(classifier._encoder) is runtime
    expected = OriginalEncoder("classify", model, None)(PAIRS)
    assert classifier.logits(PAIRS) == pytest.approx(expected, abs=1e-4)


def test_new_weights_in_the_same_folder_are_converted_again(tiny):
    assert_runs_as(BertEncoder, tiny(seed=0))
    assert_runs_as(BertEncoder, tiny(seed=1))


def test_a_conversion_that_gives_other_outputs_is_dropped_for_the_next(tiny, monkeypatch):
    monkeypatch.setattr(BertEncoder, "precision", "int8")
    assert_runs_as(TracedEncoder, tiny())


def test_a_model_that_cannot_be_converted_runs_as_it_is(tiny, monkeypatch):
    for runtime in (BertEncoder, TracedEncoder):
        monkeypatch.setattr(runtime, "save", lambda *_: 1 / 0)
    assert_runs_as(OriginalEncoder, tiny())


def test_a_cache_that_cannot_be_written_only_costs_speed(tiny, tmp_path):
    (tmp_path / "cache").touch()
    assert_runs_as(OriginalEncoder, tiny())
