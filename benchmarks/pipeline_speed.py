"""The pipeline's figures, each as a ratio measured in one run. Use an idle machine.

`--release DIR` names a checkout of an earlier release, to compare with. Its own environment's
packages must be installed here too.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import yaml

from benchmarks.common import arguments, timed
from cip.config import InputSettings, Pipeline
from cip.corpus.reader import Input
from cip.extract.retrieval import Retriever
from cip.folder.reader import FileFinder, read_input
from cip.methods import method_of
from cip.pipeline.cluster import ray_cluster
from cip.records import Record
from cip.running.texts import RunTexts
from cip.store.layout import Results
from tests.llm_server import LlmServer
from tests.runs import cases, right_answer, write_lines, write_pipeline

ROOT = Path(__file__).parents[1]
INSTANT = "Revenue grew by 5% in 2022. The growth was due to higher prices."


def run(pipeline: Path, code: Path = ROOT, **environment: str) -> tuple[float, float]:
    """Return the seconds from the command to its first stored answer, and to its end."""
    out, started = Path(yaml.safe_load(pipeline.read_text())["output"]), time.time()
    subprocess.run(
        [sys.executable, "-m", "cip", "run", pipeline],
        env=os.environ | {"PYTHONPATH": str(code)} | environment,
        cwd=pipeline.parent,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    ended, parts = time.time(), out.glob("runs/*/answers/*.parquet")
    return min(part.stat().st_mtime for part in parts) - started, ended - started


def hosted(name: str, server: LlmServer) -> dict:
    return {"name": name, "provider": "openai", "model": "m", "base_url": server.url}


def filings(data: Path, scratch: Path, release: Path) -> None:
    """The release cannot read a `file` column, so it reads the PDFs first with `cip check`."""
    sheet, folder = data / "real" / "filings.csv", data / "real" / "filings"
    started, script = time.time(), [sys.executable, "-m", "cip", "check", folder, "--question", "?"]
    options = {"env": os.environ | {"PYTHONPATH": str(release)}, "cwd": scratch}
    read = subprocess.check_output([*script, "--format", "json"], **options)
    reading = time.time() - started
    texts = {r["metadata"]["file"]: r["context"] for r in map(json.loads, read.splitlines())}
    rows = [row | {"context": texts[row["file"]]} for row in csv.DictReader(sheet.open())]
    inputs = {
        release: {"path": str(write_lines(scratch / "read.jsonl", rows))},
        ROOT: {"path": str(sheet), "documents": str(folder)},
    }
    seconds = {}
    with LlmServer(lambda body: INSTANT) as server:
        for number, (code, given) in enumerate(inputs.items()):
            settings = {"input": given, "output": str(scratch / f"out-{number}")}
            settings |= {"targets": [hosted("t", server)], "methods": ["cip-focused"]}
            (scratch / "filings.yaml").write_text(yaml.safe_dump(settings))
            seconds[code] = run(scratch / "filings.yaml", code)
    for name, before, now in zip(("First answer", "All"), *seconds.values(), strict=True):
        print(f"{name}: {now:.0f} s against {reading:.0f} s of reading and then {before:.0f} s")
    before, now = (ended for _, ended in seconds.values())
    print(f"Records a second: {(reading + before) / now:.1f}×, or {before / now:.1f}× less reading")


def first_answer(data: Path, scratch: Path, release: Path) -> None:
    """Both read the same Parquet rows, with the real extractor and scorer and an instant target."""
    firsts = {release: [], ROOT: []}
    with LlmServer(lambda body: INSTANT) as server:
        for number, code in enumerate([release, ROOT] * 2):
            settings = {"input": {"path": str(data / "longqa.parquet"), "limit": 8}}
            settings |= {"output": str(scratch / f"first-{number}"), "methods": ["cip-focused"]}
            settings |= {"targets": [hosted("t", server)]}
            (scratch / "first.yaml").write_text(yaml.safe_dump(settings))
            firsts[code].append(run(scratch / "first.yaml", code)[0])
    before, now = map(min, firsts.values())
    print(f"First stored answer: {now:.1f} s against {before:.1f} s, {now / before:.2f}×")


def engine(data: Path, scratch: Path, release: Path) -> None:
    """A stand-in engine holds each prompt for a while, and notes the most that it held at once."""
    (peaks := scratch / "peaks").mkdir()
    context = " ".join(f"A storm caused outage {{n}} in hall {hall}." for hall in range(12))
    rows = [case | {"context": context.format(n=n)} for n, case in enumerate(cases(250))]
    stand_in = scratch / "stand_in"
    shutil.copytree(ROOT / "tests" / "stand_in", stand_in)
    (stand_in / "vllm-0+cpu.dist-info").mkdir()
    (stand_in / "vllm-0+cpu.dist-info" / "METADATA").write_text("Name: vllm\nVersion: 0+cpu\n")
    with LlmServer(right_answer) as server:
        extractor = {"backend": "vllm", "ranker": None}
        pipeline = write_pipeline(scratch, server.url, rows, extractor=extractor, methods=["cip"])
        stand = {"STAND_IN_VLLM_SECONDS": "8", "STAND_IN_VLLM_PEAKS": str(peaks)}
        run(pipeline, PYTHONPATH=f"{ROOT}:{stand_in}", **stand)
    print("Prompts inside the engine at once:", max(int(f.read_text()) for f in peaks.iterdir()))


def driver(data: Path, scratch: Path, release: Path) -> None:
    """The PDFs are 200 copies of the eight shortest filings. Ray's start is not counted."""
    import psutil

    def workers_cpu() -> float:
        return sum(sum(p.cpu_times()[:2]) for p in psutil.Process().children(recursive=True))

    (folder := scratch / "pdfs").mkdir()
    short = sorted((data / "real" / "filings").iterdir(), key=lambda file: file.stat().st_size)[:8]
    for number in range(200):
        shutil.copyfile(short[number % len(short)], folder / f"{number}.pdf")
    sheet = write_lines(scratch / "sheet.jsonl", [{"file": f"pdfs/{n}.pdf"} for n in range(200)])
    with ray_cluster():
        import cip.pipeline.reading  # noqa: F401

        for name, path in (("named by a sheet", sheet), ("as the input", folder)):
            texts = RunTexts(Results.at(str(scratch / name)).run("run"), lambda: None)
            own, others = time.process_time(), workers_cpu()
            given = Input(InputSettings(path=str(path), questions=["Why?"]))
            rows = FileFinder(given.settings, texts).attach(given.admit(texts.input_rows(given)))
            texts.store(file.context_hash for row in rows for file in row.record.files)
            own, others = time.process_time() - own, workers_cpu() - others
            print(f"200 PDFs {name}: driver {own / (own + others):.1%} of {own + others:.0f} s")


def later_question(data: Path, scratch: Path, release: Path) -> None:
    settings = InputSettings(
        path=str(data / "real" / "filings.csv"), documents=str(data / "real" / "filings")
    )
    questions = [row["question"] for row in csv.DictReader(Path(settings.path).open())][:6]  # noqa: SIM115
    long = next(row.record for row in read_input(settings) if len(row.record.context) > 200_000)
    for name in ("rag", "rag-rerank"):
        retriever, chunks = Retriever(), method_of(Pipeline(), name).retrieval.chunks
        chunks(retriever, Pipeline(), Record("", "Is it loaded?", "It is loaded."))
        asked = [Record("", question, f"{name}\n\n{long.context}") for question in questions]
        first, *later = (timed(chunks, retriever, Pipeline(), record)[1] for record in asked)
        print(f"{name}: {first:.1f} s, then {median(later):.2f} s: 1/{first / median(later):.0f}")


def two_targets(data: Path, scratch: Path, release: Path) -> None:
    """A call takes 0.5 s or 5 s. The time runs from the command to the fast target's last row."""
    import pyarrow.parquet as pq

    ended = []
    for count in (1, 2):
        (folder := scratch / f"targets-{count}").mkdir()
        with LlmServer(right_answer, 0.5) as fast, LlmServer(right_answer, 5) as slow:
            targets = [hosted("fast", fast), hosted("slow", slow)][:count]
            started = time.time()
            run(write_pipeline(folder, "", cases(240), targets=targets, methods=["cip-focused"]))
        parts = folder.glob("out/runs/*/answers/*.parquet")
        own = [p for p in parts if "fast" in pq.read_table(p)["target"].to_pylist()]
        ended.append(max(part.stat().st_mtime for part in own) - started)
    print(f"Fast target: {ended[1]:.0f} s, alone {ended[0]:.0f} s, {ended[1] / ended[0]:.2f}×")


if __name__ == "__main__":
    parts = {
        f.__name__: f for f in (filings, first_answer, engine, driver, later_question, two_targets)
    }
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--release", type=Path)
    args = parser.parse_args()
    for part in args.parts:
        with TemporaryDirectory() as folder:
            parts[part](args.data.resolve(), Path(folder), args.release)
