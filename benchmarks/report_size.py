"""The report's size and time for 100,000 records, against 1,000."""

import random
from tempfile import TemporaryDirectory

from benchmarks.common import timed
from cip.report.page import write_report
from cip.store.layout import Results
from tests.store.builders import add_scores


def measure(records: int) -> tuple[float, int]:
    rng = random.Random(0)
    scores = [
        {"record_id": f"r{n}", "method": method, "ar": rng.random(), "correct": rng.random() < 0.5}
        for n in range(records)
        for method in ("direct", "cip-focused")
    ]
    with TemporaryDirectory() as folder:
        add_scores(results := Results.at(folder), scores)
        page, seconds = timed(write_report, results)
        return seconds, len(page.read())


if __name__ == "__main__":
    measure(10)  # the libraries load
    for count in (1000, 100_000):
        seconds, size = measure(count)
        print(f"{count:,} records: {seconds:.1f} s, {size / 1000:.0f} kB")
