"""The target of the stored pipeline files. Its port is fixed, since a run's identity has it."""

import re

from tests.llm_server import LlmServer


def first_statement(body):
    """Answers with the sentence about a cause, or else with the first one of the sources."""
    prompt = body["messages"][-1]["content"]
    found = re.search(r"A storm.*?\.", prompt) or re.search(r"[A-Z][a-z]+ .*", prompt)
    return found[0]


def release_server():
    return LlmServer(first_statement, port=28471)
