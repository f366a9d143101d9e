"""Count a prompt's tokens without a paid call: exactly with a tokenizer, else from its shape."""

import json
import math
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from cip.config import TargetSettings
from cip.errors import CipError
from cip.models.hub import tokenizer_file
from cip.models.interface import Message

_DENSE = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Chinese, Japanese and Korean
_ALPHABETS = "\u0370-\u0e7f"  # Greek, Cyrillic, Hebrew, Arabic, the scripts of India, Thai
# What tokenizers split on. Each is counted by its matches.
SHAPES = {
    "word": re.compile(r"[A-Za-z]+"),
    "capitalised": re.compile(r"[A-Z][a-z]{3,}"),
    "capitals": re.compile(r"[A-Z]{2}"),
    "long_word": re.compile(r"[A-Za-z]{7}"),
    "number": re.compile(r"[0-9]{1,3}"),
    "digit": re.compile(r"[0-9]"),
    "marks": re.compile(r"[!-/:-@\[-`{-~]{1,4}"),
    "gap": re.compile(r"\n(?<![!-/:-@\n]\n)\s{0,15}|[ \t]{2,16}"),  # a mark absorbs a line break
    "accent_or_symbol": re.compile(f"[^\x00-\x7f{_DENSE}{_ALPHABETS}]"),
    "dense": re.compile(f"[{_DENSE}]"),
    "alphabet": re.compile(f"[{_ALPHABETS}]"),
}
# The last two shapes are too rare in English to be fitted, so these are rules of thumb.
SCRIPT_WEIGHTS = (0.8, 0.35)
# Tokens for a match of each other shape, from `benchmarks/token_estimate.py --fit`.
WEIGHTS: dict[str, tuple[float, ...]] = {
    "claude": (0.97, 0.31, 0.68, 0.39, 1.0, 0.0, 1.79, 0.7, 1.64),
    "claude-4.7": (1.28, 0.68, 0.93, 1.0, 0.99, 0.0, 2.37, 0.7, 0.7),
    "deepseek": (0.99, 0.31, 0.1, 0.09, 1.07, 0.0, 1.28, 0.7, 1.62),
    "gemini": (0.97, 0.21, 0.19, 0.12, 0.69, 0.74, 1.31, 0.7, 1.71),
    "llama": (0.98, 0.25, 0.11, 0.23, 1.03, 0.0, 1.25, 0.7, 1.65),
    "mistral": (1.0, 0.33, 0.28, 0.14, 0.3, 0.85, 1.19, 0.7, 1.01),
    "openai": (0.97, 0.21, 0.2, 0.29, 0.92, 0.0, 1.28, 0.7, 1.7),
    "other": (0.98, 0.28, 0.17, 0.18, 0.97, 0.19, 1.3, 0.7, 1.57),
    "smollm": (0.96, 0.43, 0.12, 0.02, 0.0, 1.09, 1.72, 0.7, 1.26),
}
# The first match wins.
_FAMILIES = {
    r"claude-[a-z]+-(4[-.][7-9]|[5-9])(?!\d)": "claude-4.7",
    r"claude|anthropic": "claude",
    r"gemini|gemma": "gemini",
    r"deepseek": "deepseek",
    r"mistral|mixtral|ministral": "mistral",
    r"smollm": "smollm",
    r"llama-?[34]": "llama",
    r"gpt|^o\d": "openai",
}
_PER_MESSAGE, _PER_CHAT = 4, 3  # role markers, and the opening of the reply
_TEMPLATE_FILES = ["tokenizer_config.json", "chat_template.jinja"]


def estimate_tokens(messages: Sequence[Message], settings: TargetSettings) -> int:
    """Return the input tokens of a call, with what the chat template adds."""
    if name := settings.tokenizer or (settings.model if settings.in_process else None):
        return _tokenizer(name).count(messages)
    weights = WEIGHTS[family(settings)] + SCRIPT_WEIGHTS
    shapes = count_shapes("\n".join(message["content"] for message in messages))
    text = sum(weight * count for weight, count in zip(weights, shapes, strict=True))
    return math.ceil(text) + _overhead(messages)


def most_tokens(messages: Sequence[Message]) -> int:
    """No tokenizer needs more than a token for each byte, plus its template's own text."""
    return 128 + sum(16 + len(m["content"].encode(errors="surrogatepass")) for m in messages)


def fewest_tokens(messages: Sequence[Message]) -> int:
    """Any tokenizer needs a token for each word, or for three characters of a dense script."""
    text = "\n".join(message["content"] for message in messages)
    words = sum(word[0].isalnum() for word in text.split())
    return max(words, len(SHAPES["dense"].findall(text)) // 3)


def count_shapes(text: str) -> list[int]:
    return [len(shape.findall(text)) for shape in SHAPES.values()]


def family(settings: TargetSettings) -> str:
    """The model's name decides first, since most providers serve other makers' models."""
    for name in (settings.model.lower(), settings.provider):
        for pattern, found in _FAMILIES.items():
            if re.search(pattern, name):
                return found
    return "other"


def _overhead(messages: Sequence[Message]) -> int:
    return _PER_MESSAGE * len(messages) + _PER_CHAT


class _ChatTokenizer:
    """This applies a tokenizer and its template without transformers, which is slow to import."""

    def __init__(self, name: str) -> None:
        from jinja2.sandbox import ImmutableSandboxedEnvironment
        from tokenizers import Tokenizer

        self._name = name
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file(name)))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        source, self._special = _read_template(template_folder(name))
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        jinja.globals.update(raise_exception=self._refuse, strftime_now=datetime.now().strftime)
        # This tag only marks the text to train on.
        source = re.sub(r"(\{%-?\s*(?:end)?)generation(\s*-?%\})", r"\1with\2", source)
        self._template = jinja.from_string(source) if source else None

    def count(self, messages: Sequence[Message]) -> int:
        if self._template is None:
            return sum(self._count(m["content"]) for m in messages) + _overhead(messages)
        return self._count(
            self._template.render(messages=messages, add_generation_prompt=True, **self._special)
        )

    def _count(self, text: str) -> int:
        texts = [text.encode(errors="replace").decode()]
        # The batch call lets other threads run meanwhile.
        return len(self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)[0])

    def _refuse(self, reason: str) -> None:
        raise CipError(f"The chat template of {self._name} refuses the prompt: {reason}")


@cache
def _tokenizer(name: str) -> _ChatTokenizer:
    return _ChatTokenizer(name)


def template_folder(name: str) -> Path:
    folder = tokenizer_file(name).parent
    if Path(name).is_dir() or (folder / _TEMPLATE_FILES[0]).exists():
        return folder
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_TEMPLATE_FILES))
    except Exception:  # Without its template, the count is off by a few tokens only.
        return folder


def _read_template(folder: Path) -> tuple[str, dict[str, Any]]:
    config_file, template_file = (folder / name for name in _TEMPLATE_FILES)
    config = json.loads(config_file.read_bytes()) if config_file.exists() else {}
    source = template_file.read_text("utf-8") if template_file.exists() else None
    source = source or config.get("chat_template") or ""
    if isinstance(source, list):
        source = next((t["template"] for t in source if t["name"] == "default"), "")
    special = {
        key: value["content"] if isinstance(value, dict) else value
        for key, value in config.items()
        if key.endswith("_token") and value
    }
    return source, special
