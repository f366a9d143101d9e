import pytest
import torch

from cip.config import TargetSettings
from cip.errors import CipError
from cip.models.chat_format import encode_chat
from cip.models.hub import model_folder
from cip.models.loading import load_model, load_tokenizer
from cip.models.local.chat import LocalChat
from cip.models.local.packing import pack_linear_layers
from tests.corpora import noise

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def chat():
    model = LocalChat(TargetSettings(name="t", model=MODEL, max_output_tokens=16))
    return lambda text: model.chat([{"role": "user", "content": text}])


def test_a_reply_is_seeded_and_counted(chat):
    first, second = (chat("What is the capital of France?") for _ in range(2))
    assert "Paris" in first.text
    assert first.text == second.text
    assert 0 < first.output_tokens <= 16 < first.input_tokens


def test_a_long_reply_is_cut_off(chat):
    reply = chat("Write a long story about a lighthouse.")
    assert (reply.status, reply.finish_reason, reply.output_tokens) == ("cut_off", "length", 16)


def test_a_prompt_beyond_the_window_is_too_long_and_not_cut(chat):
    reply = chat("word " * 9000)
    assert (reply.status, reply.text) == ("too_long", "")
    assert "8192" in reply.error


def test_a_folder_without_weights_is_no_model(tmp_path):
    with pytest.raises(CipError, match="has no"):
        model_folder(str(tmp_path))


def test_packed_weights_give_the_same_logits():
    model, ids = load_model("AutoModelForCausalLM", MODEL), torch.tensor([[5, 600, 7000]])
    with torch.inference_mode():
        plain = model(ids).logits
        pack_linear_layers(model)
        assert torch.allclose(model(ids).logits, plain, atol=1e-3)


def test_replies_are_those_of_plain_transformers_whatever_came_before(monkeypatch):
    monkeypatch.setattr("cip.models.local.chat.best_dtype", lambda device: torch.float32)
    ours = LocalChat(TargetSettings(name="t", model=MODEL, max_output_tokens=12, temperature=0))
    plain, tokenizer = load_model("AutoModelForCausalLM", MODEL), load_tokenizer(MODEL)
    story = f"The key lies under the red stone. {noise(5)}"
    asked = [f"{story} Where is the key?", f"{story} Who sketched what?", "Name a river."]
    replies = [ours.chat([{"role": "user", "content": text}]).text for text in [*asked, asked[0]]]
    for text, reply in zip(asked, replies, strict=False):
        ids = torch.tensor([encode_chat(tokenizer, [{"role": "user", "content": text}])])
        written = plain.generate(ids, max_new_tokens=12, do_sample=False)[0, ids.shape[1] :]
        assert reply == tokenizer.decode(written, skip_special_tokens=True).strip()
    assert replies[-1] == replies[0]
