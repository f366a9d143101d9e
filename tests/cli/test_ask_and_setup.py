import json
import os
import re

from cip.pipeline_file import load_pipeline
from tests.runs import run_cip, write_pipeline


def test_ask_cites_the_right_file_and_marks_what_is_made_up(cip, tmp_path, server):
    files = {"a.txt": "The hall is green.", "b.md": "A storm caused the outage.", "c.pdf": "%PDF-"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    server.reply = lambda body: "A storm caused the outage. Goats ate the \x1b[2Jcables."
    asked = ("ask", "Why was there an outage?", *(tmp_path / name for name in ("a.txt", "b.md")))
    settings = ("--pipeline", write_pipeline(tmp_path, server.url, []))
    done = cip(*asked, *settings)
    assert re.match(r"A storm caused the outage\. \[1\] Goats .* \[unsupported\]\n", done.stdout)
    assert re.search(r'\[1\] \S*b\.md: "A storm caused the outage\."', done.stdout)
    assert "A storm → the outage" in done.stdout
    assert "\x1b" not in done.stdout
    claims = json.loads(cip(*asked, *settings, "--format", "json").stdout)["score"]["claims"]
    assert claims[0]["source"].endswith("b.md")
    for unreadable in ("c.pdf", "missing.txt"):
        refused = cip("ask", "Why?", tmp_path / unreadable, *settings)
        assert (refused.returncode, unreadable in refused.stderr) == (2, True)


def test_init_writes_a_file_whose_every_example_is_valid_and_overwrites_none(cip, tmp_path):
    file = tmp_path / "new" / "mine.yaml"
    assert cip("init", file).returncode == 0
    assert file.with_name("pipeline.schema.json").exists()
    assert load_pipeline(file).methods == ["rag", "cip-focused"]
    file.write_text(re.sub(r"(?m)^( *)# (?=- \{|[a-z_]+: )", r"\1", file.read_text()))
    assert (len(load_pipeline(file).targets), load_pipeline(file).budget_usd) == (3, 10)
    assert cip("init", file).returncode == 2
    assert load_pipeline(file).budget_usd == 10


def test_doctor_names_what_is_wrong():
    targets = "targets=[{name: t, provider: anthropic, model: m}, {name: u, model: no/such}]"
    done = run_cip("doctor", "--set", targets)
    assert done.returncode == 1
    (failure,) = re.findall("FAIL.*", done.stdout)
    assert "ANTHROPIC_API_KEY" in failure
    assert "note  no/such: not here yet" in done.stdout
    assert "ok    Ray starts" in done.stdout


def test_the_shell_completes_commands():
    asked = {"_CIP_COMPLETE": "complete_bash", "COMP_WORDS": "cip ni", "COMP_CWORD": "1"}
    assert run_cip(env=os.environ | asked).stdout.split() == ["nightly"]
