import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from cip.graph import Edge
from cip.records import Record
from cip.report.drawing import NODE_HEIGHT, draw
from cip.report.markup import stretches
from cip.report.page import write_report
from cip.store.loading import load
from cip.store.parts import write_part
from tests.store.builders import add_run, add_scores

HOSTILE = '<img src=x onerror="document.title=1"></script>{{7*7}}'
CONTEXT = "It was May. A storm cut the power. Then it was June."


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def add_judged_run(results):
    claim = {
        "response_start": 0,
        "response_end": 9,
        "start_char": 12,
        "end_char": 34,
        "position": 1,
    }
    claim |= {"text": HOSTILE, "source_text": CONTEXT[12:34]}
    scores = [
        {
            "record_id": f"r{n}",
            "target": HOSTILE,
            "method": method,
            "response": f"A storm. {HOSTILE}",
        }
        | {
            "correct": bool(ar),
            "ar": ar,
            "causal_claims": 1,
            "judged": [claim | {"verdict": verdict}],
        }
        for n in range(12)
        for method, ar, verdict in [(HOSTILE, 0, "contradicted"), ("cip", 1, "supported")]
    ]
    run = add_scores(
        results, scores, [Record(f"r{n}", f"{n} {HOSTILE}", CONTEXT, [HOSTILE]) for n in range(12)]
    )
    edge = {
        "source": HOSTILE,
        "target": "the cut",
        "relation": HOSTILE,
        "type": "causal",
        "strength": 1,
    }
    write_part(
        run,
        "refinements",
        [{"record_id": "r1", "edges": [edge | {"start_char": 0, "end_char": 1}]}],
    )
    load(results, afresh=True)


def test_the_page_works_offline_and_keeps_text_as_text(browser, results):
    for _ in range(2):
        add_judged_run(results)
    page, loaded, faults = browser.new_page(offline=True), [], []
    page.on("request", lambda request: loaded.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.goto(write_report(results).local.as_uri())
    assert "cip is right more often" in page.locator(".verdict").first.inner_text()
    assert page.locator("#methods svg").count() == page.locator("#trends svg").count() == 6

    page.locator(".picker button").nth(1).click()
    record = page.locator("article:visible")
    assert record.locator("h3").inner_text() == f"1 {HOSTILE}"
    assert record.locator(".graph rect").count() == 2
    colours = record.locator("mark").evaluate_all(
        "all => all.map(m => getComputedStyle(m).backgroundColor)"
    )
    assert len(set(colours)) == 2
    assert record.locator("blockquote:visible").count() == 0
    record.locator("mark.supported").click()
    assert record.locator("blockquote:visible").inner_text() == CONTEXT

    assert (len(loaded), faults, page.locator("img").count()) == (1, [], 0)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_many_records_make_no_larger_page(results):
    sizes = []
    for count in (100, 5000):
        add_scores(
            results, [{"record_id": f"r{n}", "ar": 1 - (n > count - 30)} for n in range(count)]
        )
        sizes.append(len(page := write_report(results).read()))
        assert f"Why r{count - 10}?".encode() in page
    assert sizes[1] < sizes[0] + 100_000  # the second has trends


def test_an_unfinished_or_failed_run_says_so(cip, results):
    add_run(results, finished=False)
    assert cip("report", results.path).stdout.strip() == str(results.report)
    assert b"This run is unfinished" in results.report.read()
    nothing = dict.fromkeys(["claims", "ar", "ac", "ccs", "eid"])
    add_scores(results, [{"record_id": "r", "status": "error", "error": "It broke."} | nothing])
    assert b"r: It broke." in write_report(results).read()


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), max_size=4))
def test_colouring_loses_no_text(spans):
    claims = [{"response_start": a, "response_end": b, "verdict": "supported"} for a, b in spans]
    assert "".join(part.text for part in stretches("0123456789", claims)) == "0123456789"


@given(
    st.lists(
        st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef")), min_size=1, max_size=9
    )
)
def test_no_box_covers_another_even_with_cycles(pairs):
    boxes = draw([Edge(a, b, "causes", "causal", 1, 0, 1) for a, b in pairs]).boxes
    assert len(boxes) == len({end for pair in pairs for end in pair})
    assert all(a is b or a.x != b.x or abs(a.y - b.y) >= NODE_HEIGHT for a in boxes for b in boxes)
