"""Our logic around vLLM, against a stand-in with the fields and faults of the pinned release."""

import asyncio
import importlib
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from cip.config import TargetSettings, VllmSettings
from cip.errors import CipError, RunStoppedError
from cip.extract.notation import GRAMMAR
from cip.models.hub import model_folder
from cip.models.vllm_engine import VllmChat, VllmCompleter, engine, require_vllm
from cip.pipeline_file import load_pipeline
from tests.runs import wait_until

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WINDOW = 200
SMALL = {"options": {"max_model_len": WINDOW}}
FAILING_ENGINE = """
import json, logging.config, os
logging.config.dictConfig(json.load(open(os.environ["VLLM_LOGGING_CONFIG_PATH"])))
log = logging.getLogger("vllm.v1.engine.core")
log.warning("No optional kernel.", exc_info=ImportError("harmless"))
log.error("EngineCore failed to start.", exc_info=ValueError("Free memory is less than desired"))
"""


@cache
def tokenizer():
    from transformers import PreTrainedTokenizerFast

    return PreTrainedTokenizerFast.from_pretrained(model_folder(MODEL))


@pytest.fixture
def vllm(monkeypatch, tmp_path_factory):
    """The stand-in's engine class. It echoes, keeps its requests, and holds those with HOLD."""
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "stand_in")
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("transformers.AutoTokenizer.from_pretrained", lambda folder: tokenizer())
    monkeypatch.setattr(engine, "_HEALTH_CHECK_S", 0.05)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("logs")))
    module = importlib.import_module("vllm")

    class Scripted(module.AsyncLLMEngine):
        started, requests, released = [], [], threading.Event()

        def __init__(self, options):
            super().__init__(options)
            self.started.append(self)

        def generate(self, prompt, params, request_id, *, lora_request):
            ids = prompt["prompt_token_ids"]
            self.requests.append(SimpleNamespace(ids=ids, params=params, lora=lora_request))
            return super().generate(prompt, params, request_id, lora_request=lora_request)

        def reply(self, prompt, params, lora):
            return prompt + (" tuned" if lora else "")

        async def work(self, prompt):
            while "HOLD" in prompt and not self.released.is_set():
                await asyncio.sleep(0.02)

    module.AsyncLLMEngine = Scripted
    yield Scripted
    for name in [name for name in sys.modules if name.partition(".")[0] == "vllm"]:
        del sys.modules[name]


@pytest.fixture
def pool(vllm):
    with ThreadPoolExecutor(256) as threads:
        yield threads
        vllm.released.set()


@pytest.fixture
def adapter(tmp_path):
    (tmp_path / "adapter_config.json").write_text('{"r": 8}')
    return tmp_path


def completer(adapter=None, grammar=GRAMMAR, probe="Probe", **settings):
    return VllmCompleter(
        MODEL, adapter, VllmSettings(**SMALL | settings), grammar=grammar, probe=probe
    )


def target(**settings):
    return VllmChat(TargetSettings(name="t", provider="vllm", model=MODEL, vllm=SMALL, **settings))


def ask(model, content="Why?", **options):
    return model.chat([{"role": "user", "content": content}], **options)


def test_a_missing_vllm_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "vllm", None)
    for start in (require_vllm, completer, target):
        with pytest.raises(CipError, match=r"pip install '\.\[vllm\]'"):
            start()


def test_the_engine_gets_the_settings(vllm, adapter):
    completer(adapter, tensor_parallel=2, gpu_memory=0.5, options={})
    assert [started.options for started in vllm.started] == [
        {
            "model": str(model_folder(MODEL)),
            "tensor_parallel_size": 2,
            "distributed_executor_backend": "mp",
            "gpu_memory_utilization": 0.5,
            "enable_prefix_caching": True,
            "disable_log_stats": True,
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
    assert vllm.started[0].options["max_lora_rank"] == rank


@pytest.mark.parametrize("config", ["", "[]", "{}", '{"r": 1024}'])
def test_an_unusable_adapter_fails_before_the_start(vllm, adapter, config):
    (adapter / "adapter_config.json").write_text(config)
    with pytest.raises(CipError, match="adapter"):
        completer(adapter)
    assert vllm.started == []


def test_an_adapter_without_effect_is_refused(vllm, adapter):
    vllm.reply = lambda *_: "the same"
    with pytest.raises(CipError, match="does not change"):
        completer(adapter)
    assert [request.params.structured_outputs for request in vllm.requests] == [None, None]
    assert vllm.started[0].errored


@pytest.mark.parametrize(
    ("options", "says"), [({"grammar": "("}, "missing"), ({"probe": "POISON"}, "died")]
)
def test_a_failed_probe_stops_the_start(vllm, adapter, options, says):
    with pytest.raises(CipError, match=says) as raised:
        completer(adapter, **options)
    assert raised.value.exit_code == 2
    assert vllm.started[0].errored


def test_completion_is_greedy_constrained_and_tuned(vllm, adapter):
    short, long = completer(adapter).complete(["Rain fell", "It rained all of the night"], 5)
    assert (short.text, short.finish, long.finish) == ("Rain fell tuned", "stop", "length")
    assert short.pieces == [("Rain", -0.5), (" fell", -0.5), (" tuned", -0.5)]
    lora, params = vllm.requests[-1].lora, vllm.requests[-1].params
    assert (lora.lora_int_id, lora.lora_path) == (1, str(adapter))
    assert (params.temperature, params.structured_outputs.regex) == (0, GRAMMAR)


def test_pieces_join_to_the_text_even_if_tokens_decode_differently(vllm):
    vllm.decode_token = lambda _, token: tokenizer().decode([token]).strip()
    (completion,) = completer().complete(["Rain fell 雨"], 20)
    assert "".join(piece for piece, _ in completion.pieces) == completion.text == "Rain fell 雨"


def test_rows_that_do_not_fit_never_reach_the_engine(vllm):
    model = completer()
    vllm.requests.clear()
    prompts = [" a" * (WINDOW - 9), "Rain", "", " a" * (WINDOW - 10)]
    assert [c.finish for c in model.complete(prompts, 10)] == [
        "too_long",
        "stop",
        "error",
        "length",
    ]
    assert model.complete([], 10) == []
    assert len(vllm.requests) == 2


def test_a_refused_prompt_fails_alone(vllm):
    completions = completer().complete(["one", "REFUSE", "three"], 10)
    assert [c.text for c in completions] == ["one", "", "three"]
    assert completions[1].finish == "error"


def test_a_dead_engine_stops_the_calls_under_way_and_all_later_ones(vllm, pool):
    model = target()
    never_told = pool.submit(ask, model, "HOLD")
    wait_until(lambda: vllm.requests)
    for call in (lambda: ask(model, "POISON"), lambda: never_told.result(30), lambda: ask(model)):
        with pytest.raises(RunStoppedError, match=f"engine for {MODEL} died"):
            call()
    assert len(vllm.requests) == 2


def test_a_failed_start_is_a_bad_set_up_and_quotes_the_engines_own_process(vllm):
    def refuse(self, options):
        subprocess.run([sys.executable, "-c", FAILING_ENGINE], env=os.environ, check=True)
        raise RuntimeError("Engine core initialization failed. See root cause above.")

    vllm.__init__ = refuse
    with pytest.raises(CipError, match=r"Free memory.*gpu_memory") as raised:
        target()
    assert raised.value.exit_code == 2


def test_a_reply_has_its_tokens_cost_and_seed(vllm):
    vllm.reply = lambda *_: " Rain fell"
    reply = ask(target(price={"input": 1e6, "output": 2e6}), "Why?<|im_end|>", repeat=2)
    ids, params = vllm.requests[0].ids, vllm.requests[0].params
    assert (reply.text, reply.status, reply.served_model) == ("Rain fell", "ok", MODEL)
    assert (reply.input_tokens, reply.output_tokens, reply.cost_usd) == (len(ids), 3, len(ids) + 6)
    assert (params.max_tokens, params.temperature, params.seed) == (128, 0.1, 44)
    assert ids.count(tokenizer().eos_token_id) == 2  # the system turn's and the user turn's


def test_null_settings_stay_null(vllm):
    assert ask(target(seed=None, temperature=None), repeat=2).cost_usd is None
    assert (vllm.requests[0].params.temperature, vllm.requests[0].params.seed) == (1.0, None)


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
    vllm.reply, vllm.finish_reason = lambda *_: text, finish_reason
    assert ask(target(**settings)).status == status


def test_text_that_cannot_be_encoded_fails_its_row(vllm):
    assert ask(target(), "half \ud83d pair").status == "error"


def test_all_calls_are_inside_at_once_and_none_waits_for_another(vllm, pool):
    model = target()
    held = [pool.submit(ask, model, f"HOLD case {n}?", repeat=n) for n in range(200)]
    wait_until(lambda: vllm.started[0].peak == 200, 30)
    assert ask(model).status == "ok"
    assert not any(call.done() for call in held)
    vllm.released.set()
    assert all(f"case {n}?" in call.result().text for n, call in enumerate(held))


def test_every_prompt_of_every_completion_is_inside_at_once(vllm, pool, tmp_path):
    os.environ["STAND_IN_VLLM_PEAKS"] = str(tmp_path)
    model = completer()
    batches = [[f"HOLD {call} {n}" for n in range(10)] for call in range(60)]
    held = [pool.submit(model.complete, batch, 20) for batch in batches]
    wait_until(lambda: vllm.started[0].peak == 600, 30)
    assert model.complete(["Rain"], 20)[0].text == "Rain"
    vllm.released.set()
    assert [[done.text for done in call.result()] for call in held] == batches
    assert [path.read_text() for path in tmp_path.iterdir()] == ["601"]


def test_options_keep_their_types_from_a_file_and_override_ours(vllm, tmp_path):
    (tmp_path / "pipeline.yaml").write_text(
        "extractor: {vllm: {options: {dtype: float32, enable_prefix_caching: false, seed: 0,\n"
        "  gpu_memory_utilization: 0.15, hf_overrides: {eps: 1e-5, on_: [true]}, quantization: }}}"
    )
    more = ["extractor.vllm.options.tensor_parallel_size=2"]
    settings = load_pipeline(tmp_path / "pipeline.yaml", more).extractor.vllm
    completer(**settings.model_dump())
    expected = {
        "dtype": "float32",
        "enable_prefix_caching": False,
        "seed": 0,
        "gpu_memory_utilization": 0.15,
        "hf_overrides": {"eps": 1e-5, "on_": [True]},
        "quantization": None,
        "tensor_parallel_size": 2,
    }
    assert {name: vllm.started[0].options[name] for name in expected} == expected
    assert (settings.gpu_memory, settings.tensor_parallel) == (0.15, 2)


def test_a_token_among_the_options_is_refused_and_not_shown():
    with pytest.raises(CipError, match="HF_TOKEN") as raised:
        load_pipeline({"extractor": {"vllm": {"options": {"hf_token": "hf_abc"}}}})
    assert "hf_abc" not in str(raised.value)
