"""32 clients at `cip serve` for two minutes: is a reply lost or crossed, and does memory grow?"""

import argparse
import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import openai

from benchmarks.scaling import memory
from tests.corpora import buried
from tests.llm_server import LlmServer
from tests.runs import right_answer, write_pipeline
from tests.serving import serving

CLIENTS = 32
_numbers = itertools.count()


def ask(client: openai.OpenAI) -> str:
    """Each request has its own document and answer. Half are streamed, and all are scored."""
    n = next(_numbers)
    fact = f"A storm caused outage {n}."
    messages = [
        {"role": "user", "content": f"{buried(fact, seed=2 * n)}\n\nWhat caused outage {n}?"}
    ]
    asked = {"model": "t", "messages": messages, "extra_body": {"cip": {"verdicts": True}}}
    try:
        if n % 2:
            *chunks, last = client.chat.completions.create(**asked, stream=True)
            text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        else:
            last = client.chat.completions.create(**asked)
            text = last.choices[0].message.content
    except openai.OpenAIError:
        return "lost"
    return "right" if text == fact == last.cip["claims"][0]["source_text"] else "crossed"


def keep_asking(client: openai.OpenAI, until: float) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    while time.monotonic() < until:
        outcomes[ask(client)] += 1
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120)
    seconds = parser.parse_args().seconds
    with (
        TemporaryDirectory() as folder,
        LlmServer(right_answer, delay_s=0.2) as target,
        serving(write_pipeline(Path(folder), target.url, [], {"concurrency": CLIENTS})) as (
            server,
            url,
        ),
        ThreadPoolExecutor(CLIENTS) as threads,
    ):
        client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0, timeout=120)
        end = time.monotonic() + seconds
        clients = [threads.submit(keep_asking, client, end) for _ in range(CLIENTS)]
        sizes = []
        for sixths_left in reversed(range(6)):
            time.sleep(max(end - sixths_left * seconds / 6 - time.monotonic(), 0))
            sizes.append(memory(server.pid) / 2**20)
        print(dict(sum((client.result() for client in clients), Counter())))
    print(f"MiB: {[round(size) for size in sizes]}; last to second {sizes[-1] / sizes[1]:.2f}")
