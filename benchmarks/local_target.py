"""The local target against plain transformers: the same greedy reply to one sample case."""

import time

import torch

from benchmarks.common import timed
from cip.answer.prompts import build_prompt
from cip.config import Pipeline
from cip.models.chat_format import encode_chat
from cip.models.loading import load_model, load_tokenizer
from cip.models.local.chat import LocalChat
from tests.corpora import SAMPLE

if __name__ == "__main__":
    settings = Pipeline().targets[0].model_copy(update={"temperature": 0})
    record = SAMPLE["liver-injury"]
    direct, cot = (
        [{"role": "user", "content": build_prompt(method, record.question, record.context[:4000])}]
        for method in ("direct", "cot")
    )
    ours, tokenizer = LocalChat(settings), load_tokenizer(settings.model)
    plain = load_model("AutoModelForCausalLM", settings.model)
    for name, messages in (("A first prompt", direct), ("A second with the same context", cot)):
        reply, seconds = timed(ours.chat, messages)
        ids, started = torch.tensor([encode_chat(tokenizer, messages)]), time.perf_counter()
        written = plain.generate(ids, max_new_tokens=settings.max_output_tokens, do_sample=False)
        theirs = time.perf_counter() - started
        same = (
            tokenizer.decode(written[0, ids.shape[1] :], skip_special_tokens=True).strip()
            == reply.text
        )
        print(f"{name}, {reply.input_tokens} tokens in and {reply.output_tokens} out:", end=" ")
        print(f"{seconds:.1f} s against {theirs:.1f} s, {theirs / seconds:.1f}×. Same: {same}")
