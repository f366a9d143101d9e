"""A program written against the public interface of format 1's release. It must never change."""

import cip

engine = cip.Engine("pipeline.yaml")
question, context = "What caused outage 1?", "The hall is green. A storm caused outage 1."

refined = engine.refine(question, [{"title": "Log", "text": context}])
assert refined.chains == ["A storm → outage 1"]
assert "A storm caused outage 1." in refined.prompt
assert {(edge.source, edge.type) for edge in refined.edges} >= {("A storm", "causal")}

answer = engine.answer(question, context, target="t", method="rag", answers=["storm"])
(claim,) = answer.score.claims
assert (str(answer), answer.score.correct, answer.score.ar) == (claim.source_text, True, 1)
assert context[claim.start_char : claim.end_char] == claim.source_text
assert engine.score(question, context, "A goat caused outage 1.").ar == 0
assert cip.Passage(text="a", start_char=0, end_char=1).url is None
assert cip.Claim(**{name: getattr(claim, name) for name in (
    "text", "verdict", "probability", "response_start", "response_end", "source_text", "source_url",
    "start_char", "end_char",
)}).verdict == "supported"  # fmt: skip

try:
    engine.answer("", context)
except cip.CipError as error:
    assert not isinstance(error, cip.RunStoppedError)  # noqa: PT017
else:
    raise AssertionError("an empty question was accepted")

run = cip.run("pipeline.yaml")
assert run.passed
assert list(run.summary().method) == ["cip-focused", "direct", "rag"]
assert len(run.sql("FROM scores WHERE run_id = ?", [run.id])) == 15
