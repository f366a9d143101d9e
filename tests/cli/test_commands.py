import csv
import io
import json
import subprocess
import sys

import pytest

from cip.store.layout import Results
from tests.llm_server import LlmServer
from tests.runs import cases, write_lines, write_pipeline
from tests.store.builders import add_run

PARSER = ("--set", "extractor.backend=parser", "--set", "extractor.ranker=null")


def test_help_loads_no_heavy_library():
    script = "import sys, cip.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"ray", "torch", "pyarrow", "duckdb", "numpy", "pydantic"} & set(loaded)


def test_stage_logic_never_imports_ray():
    modules = "cip.stages.chain, cip.api.engine, cip.corpus.reader, cip.folder.reader"
    script = f"import sys, {modules}; print(*sys.modules)"
    assert "ray" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--input", "nowhere.csv"], "nowhere.csv"),
        (["--set", "input.columns.question=ask"], "no 'ask' column"),
        (["--set", "extracter.backend=parser"], "extractor"),
        (["--methods", "direct,magic"], "magic"),
        (["--set", "targets=[{name: t, provider: anthropic, model: m}]"], "ANTHROPIC_API_KEY"),
        (["--set", "targets=[{name: t, model: ./no/such/model}]"], "./no/such/model"),
        (["--set", "search={provider: corpus, path: no-pages.csv}"], "no-pages.csv"),
        (["--set", "prompts.direct='{context}'"], "{question}"),
    ],
)
def test_what_is_missing_is_said_before_anything_starts(cip, tmp_path, arguments, complaint):
    with LlmServer() as server:
        done = cip("run", write_pipeline(tmp_path, server.url, cases(1)), *arguments)
    assert done.returncode == 2
    assert complaint in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_dry_run_counts_and_prices_without_a_call(cip, tmp_path):
    with LlmServer() as server:
        target = {"provider": "openai", "model": "m", "base_url": server.url}
        priced = {"name": "a", "price": {"input": 0, "output": 100}, "requests_per_minute": 6}
        targets = [target | priced, target | {"name": "b"}]
        settings = {"targets": targets, "methods": ["cip-focused"], "repeats": 2}
        done = cip("run", write_pipeline(tmp_path, "", cases(5), **settings), "--dry-run")
    a, b = (line.split() for line in done.stdout.splitlines()[2:4])
    assert [a[2], *a[4:]] == ["10", "1280", "0.128", "90"]
    assert b[5] == "null"
    assert server.requests == []
    assert not (tmp_path / "out").exists()


def test_refine_prints_a_line_for_each_record(cip, tmp_path):
    done = cip("refine", write_lines(tmp_path / "cases.jsonl", cases(2)), *PARSER)
    first, _ = map(json.loads, done.stdout.splitlines())
    assert {"id", "evidence", "graph", "queries", "prompt"} <= set(first)
    assert {"from": "A storm", "to": "outage 0", "type": "causal"}.items() <= first["graph"][
        "edges"
    ][0].items()


def test_refine_graphs_a_context_without_a_question(cip, tmp_path):
    source = write_lines(tmp_path / "texts.jsonl", [{"context": "Frost caused the damage."}])
    assert json.loads(cip("refine", source, *PARSER).stdout)["graph"]["nodes"] == [
        "Frost",
        "the damage",
    ]


@pytest.fixture
def folder(tmp_path):
    add_run(Results.at(str(tmp_path)), ["=1+1", '[bold]a, "b"\x1b[2J'])
    return tmp_path


def test_sql_keeps_users_text_as_text(cip, folder):
    def shown(form):
        return cip("sql", folder, "SELECT context FROM records ORDER BY position", "--format", form)

    assert [json.loads(line)["context"] for line in shown("json").stdout.splitlines()] == [
        "=1+1",
        '[bold]a, "b"\x1b[2J',
    ]
    assert list(csv.reader(io.StringIO(shown("csv").stdout)))[1] == ["'=1+1"]
    assert '[bold]a, "b"\ufffd[2J' in shown("table").stdout


@pytest.mark.parametrize("statement", ["DELETE FROM scores", "SELECT nothing FROM scores", ""])
def test_sql_refuses_writes_and_mistakes(cip, folder, statement):
    assert cip("sql", folder, statement).returncode == 2
    assert cip("sql", folder, "SELECT count(*) n FROM scores", "--format", "csv").stdout == "n\n2\n"


def test_sql_on_a_folder_without_results(cip, tmp_path):
    assert "holds no results" in cip("sql", tmp_path, "SELECT 1").stderr
