"""The CPU time that a fresh process pays to open each model and use it once.

Run it twice, since a first start converts models. It uses only interfaces that older checkouts
have too, so `--checkout` can name one to compare with.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

SETUP = """
import gc, time
gc.set_threshold(50_000)  # A pipeline's workers do this too.
from cip.config import Pipeline
from cip.models.encoders import Embedder, PairClassifier
from cip.resources import EXTRACTOR_ADAPTER, VERIFIER_ADAPTER
settings, pair = Pipeline(), [("What fell?", "Rain fell.")]
"""
MODELS = {
    "ranker": "PairClassifier(settings.extractor.ranker).logits(pair)",
    "embedder": "Embedder(settings.rag.embedder).embed(pair[0])",
    "verifier": "PairClassifier(settings.scorer.model, VERIFIER_ADAPTER).logits(pair)",
    "extractor": """
from cip.extract.readers import PROBE
from cip.models.local.completers import local_completer
local_completer(settings.extractor.model, EXTRACTOR_ADAPTER, PROBE).complete([PROBE], 1)
""",
    "target": """
from cip.models.local.chat import LocalChat
brief = settings.targets[0].model_copy(update={"max_output_tokens": 1})
LocalChat(brief).chat([{"role": "user", "content": "Hello"}])
""",
}


def cpu_seconds(model: str, checkout: Path) -> float:
    script = f"{SETUP}\n{MODELS[model]}\nprint(time.process_time())"
    environment = os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    return float(
        subprocess.check_output([sys.executable, "-c", script], cwd=checkout, env=environment)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[1])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    args = parser.parse_args()
    for name in args.models:
        print(f"{name}: {cpu_seconds(name, args.checkout.resolve()):.1f} s", flush=True)
