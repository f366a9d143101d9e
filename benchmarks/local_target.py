"""The local target's decoder against transformers' `generate`, in CPU time for one greedy reply.

`generate` gets every help that the library offers on a CPU: the same packed weights, and its own
guessing from the prompt.
"""

import time

import torch

from cip.config import Pipeline
from cip.models.chat_format import encode_chat
from cip.models.hardware import best_dtype
from cip.models.loading import load_model, load_tokenizer
from cip.models.local.chat import LocalChat
from cip.models.local.packing import pack_linear_layers
from tests.corpora import SAMPLE
from tests.refining import build_prompt

if __name__ == "__main__":
    settings = Pipeline().targets[0].model_copy(update={"temperature": 0})
    record = SAMPLE["liver-injury"]
    direct, cot = (
        [{"role": "user", "content": build_prompt(method, record.question, record.context[:4000])}]
        for method in ("direct", "cot")
    )
    ours, tokenizer = LocalChat(settings), load_tokenizer(settings.model)
    library = load_model("AutoModelForCausalLM", settings.model, dtype=best_dtype("cpu"))
    pack_linear_layers(library)
    for name, messages in (("A first prompt", direct), ("A second with the same context", cot)):
        ids, started = torch.tensor([encode_chat(tokenizer, messages)]), time.process_time()
        reply = ours.chat(messages)
        between = time.process_time()
        written = library.generate(
            ids,
            max_new_tokens=settings.max_output_tokens,
            do_sample=False,
            prompt_lookup_num_tokens=5,
        )[0, ids.shape[1] :]
        seconds, theirs = between - started, time.process_time() - between
        same = tokenizer.decode(written, skip_special_tokens=True).strip() == reply.text
        print(f"{name}, {reply.input_tokens} tokens in and {reply.output_tokens} out:", end=" ")
        print(f"{seconds:.1f} s against {theirs:.1f} s, {theirs / seconds:.1f}×. Same: {same}")
