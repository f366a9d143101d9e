"""Tell CI and people how the night went."""

import logging
import os
import re
import time
from collections.abc import Sequence
from xml.etree import ElementTree

from cip.config import NightlySettings
from cip.errors import CipError
from cip.nightly.gate import Gate
from cip.retries import Retries, is_transient, retry_after_s
from cip.store.layout import Results

log = logging.getLogger(__name__)
_RETRIES, _FIRST_WAIT_S, _PATIENCE_S = 2, 4.0, 60.0
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FAILURES_TOLD = 10


def webhook_url(settings: NightlySettings) -> str | None:
    """The address is a secret, so it is never quoted."""
    url = os.environ.get(settings.webhook_env, "").strip()
    if not url and "webhook_env" in settings.model_fields_set:
        raise CipError(
            f"{settings.webhook_env} is not set. Export it, or drop nightly.webhook_env."
        )
    if url and not re.fullmatch(r"https?://\S+", url):
        raise CipError(f"{settings.webhook_env} is not a web address. It must start with https://.")
    return url or None


def announce(
    results: Results, run_id: str | None, gates: Sequence[Gate], webhook: str | None
) -> None:
    if webhook:
        _call(webhook, _message(results, run_id, gates))
    (results.path / "junit.xml").write(junit(gates))


def junit(gates: Sequence[Gate]) -> bytes:
    root = ElementTree.Element("testsuites")
    outcomes = [gate.passed for gate in gates]
    counts = {
        "tests": len(gates),
        "failures": outcomes.count(False),
        "skipped": outcomes.count(None),
    }
    suite = ElementTree.SubElement(
        root, "testsuite", {name: str(count) for name, count in counts.items()}, name="cip nightly"
    )
    for gate in gates:
        title, detail = (_NOT_XML.sub("\ufffd", text) for text in (gate.title, gate.detail))
        case = ElementTree.SubElement(suite, "testcase", classname=f"cip.{gate.kind}", name=title)
        if not gate.passed:
            ElementTree.SubElement(
                case, "skipped" if gate.passed is None else "failure", message=detail
            )
        ElementTree.SubElement(case, "system-out").text = detail
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _message(results: Results, run_id: str | None, gates: Sequence[Gate]) -> dict[str, object]:
    failed = [gate for gate in gates if gate.passed is False]
    lines = [f"cip nightly {'failed' if failed else 'passed'}: {results.path}"]
    lines += [f"{gate.title}: {gate.detail}" for gate in failed[:_FAILURES_TOLD]]
    return {
        "text": "\n".join(lines),
        "passed": not failed,
        "run_id": run_id,
        "report": run_id and str(results.report),
        "failures": [vars(gate) for gate in failed],
    }


def _call(url: str, message: dict[str, object]) -> None:
    """A webhook that is down does not change the night's verdict."""
    import httpx2

    retries = Retries(_RETRIES, _FIRST_WAIT_S, deadline=time.monotonic() + _PATIENCE_S)
    while True:
        try:
            reply = httpx2.post(url, json=message, timeout=15)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            fault, asked_s = type(error).__name__, None
        else:
            if reply.is_success:
                return
            fault, asked_s = f"HTTP {reply.status_code}", retry_after_s(reply.headers)
            if not is_transient(reply.status_code):
                break
        if not retries.wait(retries.delay_s(asked_s)):
            break
    log.warning("The webhook was not told (%s). Check its address.", fault)
