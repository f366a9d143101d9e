"""`cip run` on a real vLLM, with a GPU or a CPU build. Run it with `pytest -m vllm`."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import yaml

from cip.config import VllmSettings
from cip.errors import CipError
from cip.extract import notation
from cip.models.hardware import best_device
from cip.models.vllm_engine import VllmCompleter
from cip.resources import EXTRACTOR_ADAPTER
from tests.runs import cases, kill_family, query, start_cip, wait_until, write_lines

pytestmark = pytest.mark.vllm

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The model's own window is 8,192, so a refusal that names this one proves that options arrive.
WINDOW = 1024
VLLM = {
    "gpu_memory": 0.15,
    "options": {"dtype": "float32", "enforce_eager": True, "max_model_len": WINDOW},
}
STAND_IN = Path(__file__).parents[1] / "stand_in"
TIMEOUT_S = 1800


@pytest.fixture(autouse=True)
def _start_quickly_on_a_cpu(monkeypatch):
    if best_device() == "cpu":
        # The CPU build would compile its LoRA code for minutes, in one more process.
        monkeypatch.setenv("TORCH_COMPILE_DISABLE", "1")
        monkeypatch.setenv("VLLM_ENABLE_V1_MULTIPROCESSING", "0")
        monkeypatch.setenv("OMP_WAIT_POLICY", "PASSIVE")


@pytest.fixture
def start(tmp_path):
    """Start `cip run` with a vLLM target, and a vLLM extractor if the method needs one."""
    started = []

    def run(rows, method, extractor=None, target=None):
        pool = {"gpus": 0.3 if best_device() == "cuda" else 0}
        ours = {"name": "t", "provider": "vllm", "model": MODEL, "max_output_tokens": 16}
        pipeline = {
            "input": str(write_lines(tmp_path / "cases.jsonl", rows)),
            "output": str(tmp_path / "out"),
            "methods": [method],
            "extractor": {"backend": "vllm", "vllm": VLLM, "ranker": None} | (extractor or {}),
            "targets": [ours | {"vllm": VLLM} | (target or {})],
            "scorer": {"verifier": "graph"},
            "checks": {"max_failed_share": 0.5},
            "resources": {"extract": pool, "answer": dict(pool)},
        }
        (tmp_path / "pipeline.yaml").write_text(yaml.safe_dump(pipeline))
        started.append(start_cip("run", tmp_path / "pipeline.yaml"))
        return started[-1]

    yield run
    for process in started:
        kill_family(process)


def finish(process, code):
    _, errors = process.communicate(timeout=TIMEOUT_S)
    assert process.returncode == code, errors
    return errors


def engines(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if "EngineCore" in " ".join(child.cmdline()):
                found.append(child)
    return found


def test_a_run_extracts_and_answers_and_an_overlong_prompt_fails_alone(start, tmp_path):
    rows = cases(4)
    rows[1]["context"] += "\n\n" + "The garden wall is old and grey. " * 200
    # Without the rules, every edge is the adapter's own.
    process = start(rows, "cip", {"rules": False, "max_sentences": 3})
    running, deadline = [], time.monotonic() + TIMEOUT_S
    while len(running) < 2 and process.poll() is None and time.monotonic() < deadline:
        running = engines(process)
        time.sleep(2)
    finish(process, 0)
    assert len(running) == 2
    assert not psutil.wait_procs(running, timeout=30)[1], "an engine outlived the run"

    out = tmp_path / "out"
    scores = query(out, "SELECT status, error, response, output_tokens FROM scores ORDER BY ALL")
    *answered, (status, error, _, _) = scores
    assert (status, f"window ({WINDOW})" in error) == ("too_long", True)
    assert len(answered) == 3
    for status, _, response, tokens in answered:
        assert status in ("ok", "cut_off")
        assert "storm" in response
        assert 0 < tokens <= 16
    causes = query(out, "SELECT record_id, source, strength FROM edges WHERE type = 'causal'")
    assert {record for record, source, _ in causes if "storm" in source} == {r["id"] for r in rows}
    assert all(0.3 < strength < 1 for _, _, strength in causes)
    assert query(out, "SELECT sum(malformed + failed) FROM extractions") == [(0,)]


def test_an_adapter_of_zeros_is_refused(tmp_path):
    from safetensors.numpy import load_file, save_file

    weights = shutil.copytree(EXTRACTOR_ADAPTER, tmp_path / "zeros") / "adapter_model.safetensors"
    save_file({name: tensor * 0 for name, tensor in load_file(weights).items()}, weights)
    probe, settings = notation.prompt("Rain caused the flood."), VllmSettings(**VLLM)
    with pytest.raises(CipError, match="does not change the model's output"):
        VllmCompleter(MODEL, weights.parent, settings, grammar=notation.GRAMMAR, probe=probe)
    assert not engines(psutil.Process())


def test_a_killed_engine_stops_the_run_and_fails_no_row(start, tmp_path, monkeypatch):
    rows, out = cases(12), tmp_path / "out"
    process = start(rows, "direct", target={"concurrency": 1})
    wait_until(lambda: process.poll() is not None or any(out.glob("runs/*/replies/*/*")), TIMEOUT_S)
    (engine,) = engines(process)
    engine.kill()
    assert f"The vLLM engine for {MODEL} died" in finish(process, 3)

    # The stand-in finishes the run, which spares one more start.
    monkeypatch.setenv("PYTHONPATH", str(STAND_IN), prepend=os.pathsep)
    finish(start(rows, "direct"), 0)
    sql = "SELECT count(*), count(DISTINCT record_id), count(error) FROM scores"
    assert query(out, sql) == [(12, 12, 0)]
