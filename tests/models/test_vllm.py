"""Our logic around vLLM, against a stand-in with the fields and faults of the pinned release."""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest

from cip.config import TargetSettings, VllmSettings
from cip.errors import CipError, RunStoppedError
from cip.extract.notation import GRAMMAR
from cip.models import batcher
from cip.models.hub import model_folder
from cip.models.vllm_engine import VllmChat, VllmCompleter, engine, require_vllm

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WINDOW = 200


class VLLMClientError(Exception):
    pass


@dataclass
class StructuredOutputsParams:
    regex: str


@dataclass
class SamplingParams:
    max_tokens: int
    temperature: float
    seed: int | None
    structured_outputs: StructuredOutputsParams | None
    logprobs: int | None


@dataclass
class LoRARequest:
    lora_name: str
    lora_int_id: int
    lora_path: str


@cache
def tokenizer():
    from transformers import PreTrainedTokenizerFast

    return PreTrainedTokenizerFast.from_pretrained(model_folder(MODEL))


class FakeVllm:
    """Replies with the prompt. POISON in one kills the engine, and REFUSE fails validation."""

    def __init__(self):
        self.starts, self.batches = [], []
        self.running = self.dead = self.cannot_start = False
        self.reply = lambda prompt, lora: prompt + (" tuned" if lora else "")
        self.finish_reason = None
        self.decode_token = lambda token: tokenizer().decode([token])

    def start(self, **options):
        if self.running or self.cannot_start:
            raise ValueError("Free memory on device is less than desired")
        self.running, self.dead = True, False
        self.starts.append(options)
        core = SimpleNamespace(shutdown=lambda: setattr(self, "running", False))
        return SimpleNamespace(
            generate=self.generate,
            model_config=SimpleNamespace(max_model_len=WINDOW),
            llm_engine=SimpleNamespace(engine_core=core),
        )

    def generate(self, prompts, params, *, lora_request, use_tqdm):
        rows = [prompt["prompt_token_ids"] for prompt in prompts]
        texts = [tokenizer().decode(ids) for ids in rows]
        self.batches.append(SimpleNamespace(rows=rows, params=params, lora=lora_request))
        if any(not 0 < len(ids) < WINDOW for ids in rows) or "REFUSE" in "".join(texts):
            raise VLLMClientError("The prompt is invalid")
        if any(p.structured_outputs and p.structured_outputs.regex == "(" for p in params):
            raise VLLMClientError("Failed to transform regex into a grammar")
        self.dead |= "POISON" in "".join(texts)
        if self.dead:
            raise RuntimeError("EngineCore encountered an issue")
        replies = [self.reply(text, lora_request) for text in texts]
        return [self._output(*pair) for pair in zip(replies, params, strict=True)]

    def _output(self, reply, params):
        end = tokenizer().eos_token_id
        ids = [*tokenizer().encode(reply), end][: params.max_tokens]
        steps = [
            {i: SimpleNamespace(logprob=-0.5, decoded_token=self.decode_token(i))} for i in ids
        ]
        output = SimpleNamespace(
            text=tokenizer().decode(ids, skip_special_tokens=True),
            token_ids=ids,
            logprobs=None if params.logprobs is None else steps,
            finish_reason=self.finish_reason or ("stop" if ids[-1] == end else "length"),
        )
        return SimpleNamespace(outputs=[output])


@pytest.fixture
def vllm(monkeypatch):
    fake = FakeVllm()
    module = SimpleNamespace(
        __spec__=ModuleSpec("vllm", None),
        LLM=fake.start,
        VLLMClientError=VLLMClientError,
        SamplingParams=SamplingParams,
        StructuredOutputsParams=StructuredOutputsParams,
        LoRARequest=LoRARequest,
    )
    for name in ("vllm", "vllm.exceptions", "vllm.sampling_params", "vllm.lora.request"):
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("transformers.AutoTokenizer.from_pretrained", lambda folder: tokenizer())
    return fake


@pytest.fixture
def adapter(tmp_path):
    (tmp_path / "adapter_config.json").write_text('{"r": 8}')
    return tmp_path


def completer(adapter=None, grammar=GRAMMAR, probe="Probe", **settings):
    return VllmCompleter(MODEL, adapter, VllmSettings(**settings), grammar=grammar, probe=probe)


def target(**settings):
    return VllmChat(TargetSettings(name="t", provider="vllm", model=MODEL, **settings))


def ask(model, content="Why?", **options):
    return model.chat([{"role": "user", "content": content}], **options)


def test_a_missing_vllm_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "vllm", None)
    for start in (require_vllm, completer, target):
        with pytest.raises(CipError, match=r"pip install '\.\[vllm\]'"):
            start()


def test_the_engine_gets_the_settings(vllm, adapter):
    completer(adapter, tensor_parallel=2, gpu_memory=0.5)
    assert vllm.starts == [
        {
            "model": str(model_folder(MODEL)),
            "tensor_parallel_size": 2,
            "distributed_executor_backend": "mp",
            "gpu_memory_utilization": 0.5,
            "enable_prefix_caching": True,
            "max_model_len": -1,
            "enable_lora": True,
            "max_lora_rank": 8,
        }
    ]
    assert os.environ["VLLM_NO_USAGE_STATS"] == "1"


@pytest.mark.parametrize(
    ("config", "rank"), [({"r": 4}, 8), ({"r": 24}, 32), ({"r": 8, "rank_pattern": {"q": 64}}, 64)]
)
def test_the_rank_is_rounded_up_to_one_that_vllm_takes(vllm, adapter, config, rank):
    (adapter / "adapter_config.json").write_text(json.dumps(config))
    completer(adapter)
    assert vllm.starts[0]["max_lora_rank"] == rank


@pytest.mark.parametrize("config", ["", "[]", "{}", '{"r": 1024}'])
def test_an_unusable_adapter_fails_before_the_start(vllm, adapter, config):
    (adapter / "adapter_config.json").write_text(config)
    with pytest.raises(CipError, match="adapter"):
        completer(adapter)
    assert vllm.starts == []


def test_an_adapter_without_effect_is_refused(vllm, adapter):
    vllm.reply = lambda prompt, lora: "the same"
    with pytest.raises(CipError, match="does not change"):
        completer(adapter)
    assert [batch.params[0].structured_outputs for batch in vllm.batches] == [None, None]
    assert not vllm.running


@pytest.mark.parametrize(
    ("options", "says"), [({"grammar": "("}, "regex"), ({"probe": "POISON"}, "EngineCore")]
)
def test_a_failed_probe_stops_the_start(vllm, adapter, options, says):
    with pytest.raises(CipError, match=says):
        completer(adapter, **options)
    assert (len(vllm.starts), vllm.running) == (1, False)


def test_completion_is_greedy_constrained_and_tuned(vllm, adapter):
    short, long = completer(adapter).complete(["Rain fell", "It rained all of the night"], 5)
    assert (short.text, short.finish, long.finish) == ("Rain fell tuned", "stop", "length")
    assert short.pieces == [("Rain", -0.5), (" fell", -0.5), (" tuned", -0.5)]
    assert vllm.batches[-1].lora == LoRARequest("cip", 1, str(adapter))
    assert vllm.batches[-1].params[0] == SamplingParams(
        5, 0, None, StructuredOutputsParams(GRAMMAR), 0
    )


def test_pieces_join_to_the_text_even_if_tokens_decode_differently(vllm):
    vllm.decode_token = lambda token: tokenizer().decode([token]).strip()
    (completion,) = completer().complete(["Rain fell 雨"], 20)
    assert "".join(piece for piece, _ in completion.pieces) == completion.text == "Rain fell 雨"


def test_rows_that_do_not_fit_never_reach_the_batch(vllm):
    model = completer()
    vllm.batches.clear()
    prompts = [" a" * (WINDOW - 9), "Rain", "", " a" * (WINDOW - 10)]
    assert [c.finish for c in model.complete(prompts, 10)] == [
        "too_long",
        "stop",
        "error",
        "length",
    ]
    assert model.complete([], 10) == []
    assert [len(batch.rows) for batch in vllm.batches] == [2]


@pytest.mark.parametrize(("bad", "starts"), [("POISON", 3), ("REFUSE", 1)])
def test_a_bad_row_fails_alone(vllm, bad, starts):
    completions = completer().complete(["one", bad, "three", "four"], 10)
    assert [c.text for c in completions] == ["one", "", "three", "four"]
    assert completions[1].finish == "error"
    assert len(vllm.starts) == starts


def test_an_engine_that_died_by_itself_costs_no_row(vllm):
    model = target()
    vllm.dead = True
    assert ask(model).status == "ok"


def test_an_engine_that_keeps_dying_stops_the_run(vllm):
    model = completer()
    model.complete(["POISON", "fine"] * engine.MAX_FATAL_STREAK, 10)
    with pytest.raises(RunStoppedError, match="in a row"):
        model.complete(["POISON"] * 99, 10)


def test_a_failed_start_is_a_bad_set_up_and_a_failed_restart_stops_the_run(vllm):
    model = target()
    vllm.cannot_start = True
    with pytest.raises(RunStoppedError, match="Free memory"):
        ask(model, "POISON")
    with pytest.raises(CipError, match="gpu_memory") as raised:
        target()
    assert raised.value.exit_code == 2


def test_a_reply_has_its_tokens_cost_and_seed(vllm):
    vllm.reply = lambda prompt, lora: " Rain fell"
    reply = ask(target(price={"input": 1e6, "output": 2e6}), "Why?<|im_end|>", repeat=2)
    (ids,), (params,) = vllm.batches[0].rows, vllm.batches[0].params
    assert (reply.text, reply.status, reply.served_model) == ("Rain fell", "ok", MODEL)
    assert (reply.input_tokens, reply.output_tokens, reply.cost_usd) == (len(ids), 3, len(ids) + 6)
    assert params == SamplingParams(128, 0.1, 44, None, None)
    assert ids.count(tokenizer().eos_token_id) == 2  # the system turn's and the user turn's


def test_null_settings_stay_null(vllm):
    assert ask(target(seed=None, temperature=None), repeat=2).cost_usd is None
    assert vllm.batches[0].params == [SamplingParams(128, 1.0, None, None, None)]


@pytest.mark.parametrize(
    ("settings", "text", "finish_reason", "status"),
    [
        ({"max_output_tokens": 2}, "It rained all night", None, "cut_off"),
        ({}, "so so so", "repetition", "cut_off"),
        ({}, " \n", None, "empty"),
        ({}, "Rain", "abort", "error"),
        ({"context_tokens": 130}, "Rain", None, "too_long"),
        ({"context_tokens": 10**6, "max_output_tokens": WINDOW}, "Rain", None, "too_long"),
    ],
)
def test_each_ending_has_its_status(vllm, settings, text, finish_reason, status):
    vllm.reply, vllm.finish_reason = lambda prompt, lora: text, finish_reason
    assert ask(target(**settings)).status == status


def test_text_that_cannot_be_encoded_fails_its_row(vllm):
    assert ask(target(), "half \ud83d pair").status == "error"


def test_concurrent_calls_share_a_batch_and_get_their_own_replies(vllm, monkeypatch):
    model = target()

    def until_all_wait(seconds):
        while len(model._batcher._waiting) < 8:
            threading.Event().wait(0.001)

    monkeypatch.setattr(batcher, "time", SimpleNamespace(sleep=until_all_wait))
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: ask(model, f"Case {n}?", repeat=n), range(8)))
    assert all(f"Case {n}?" in reply.text for n, reply in enumerate(replies))
    (batch,) = vllm.batches
    assert sorted(params.seed for params in batch.params) == list(range(42, 50))


def test_batches_never_overlap_and_a_failure_reaches_all_in_its_batch():
    alone, failed = threading.Lock(), []

    def run(items):
        assert alone.acquire(blocking=False)
        threading.Event().wait(0.005)
        alone.release()
        if 20 in items:
            failed.extend(items)
            raise RunStoppedError("stop")
        return [-item for item in items]

    calls = batcher.Batcher(run)
    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(calls.call, n) for n in range(48)]
    for n, future in enumerate(futures):
        assert type(future.exception()) is RunStoppedError if n in failed else future.result() == -n
