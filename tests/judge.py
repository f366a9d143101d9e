"""A scripted judge for a server on loopback. It supports what the sources say word for word."""

import json

from tests.llm_server import Answer


def asked(body):
    """Return the data of a request, also where the judge is asked a second time."""
    return json.loads(body["messages"][3]["content"])


def verdict(kind, *quotes):
    return {"quotes": list(quotes), "reason": "It was looked up.", "verdict": kind}


def literal_judge(body):
    data = asked(body)
    if "gold_answers" in data:
        found = next((gold for gold in data["gold_answers"] if gold in data["response"]), None)
        entry = {"quote": found, "reason": "It was compared.", "correct": found is not None}
        return json.dumps({data["id"]: entry})
    sources = " ".join(source["text"] for source in data["sources"])
    return json.dumps(
        {
            name: verdict("supported", claim) if claim in sources else verdict("unsupported")
            for name, claim in data["claims"].items()
        }
    )


def saying(*entries, finish="stop", around="{}"):
    """Return a judge that gives these entries to the claims in turn, and grades literally."""

    def judge(body):
        if "claims" not in (data := asked(body)):
            return literal_judge(body)
        reply = json.dumps(dict(zip(data["claims"], entries, strict=False)), ensure_ascii=False)
        return Answer(around.replace("{}", reply), finish)

    return judge


def judge_settings(server, verifier="judge", **judge):
    hosted = {"provider": "openai", "model": "j", "base_url": server.url, "max_retries": 0}
    return {"verifier": verifier, "judge": hosted | judge}
