"""Turn text into token ids so that a document cannot forge a chat turn.

A tokenizer reads `<|im_end|>` as a control token wherever it stands. Here only the chat
template can produce one. The tokenizer is never changed, so threads can share it.
"""

import re
import uuid
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from cip.errors import CipError
from cip.models.interface import Message


def encode_chat(tokenizer: Any, messages: Sequence[Message]) -> list[int]:
    """Return the ids of `apply_chat_template`, but keep a message's control tokens as text."""
    controls = _controls(tokenizer)
    if not any(controls.pattern.search(message["content"]) for message in messages):
        return _encode(tokenizer, _render(tokenizer, messages))
    masked: list[Message] = [
        {"role": message["role"], "content": controls.swap(message["content"])}
        for message in messages
    ]
    # The second swap gives the messages their text back, and the template's tokens their aliases.
    return controls.encode(controls.swap(_render(tokenizer, masked)))


def encode_plain(tokenizer: Any, text: str) -> list[int]:
    """Return the ids of `text` alone: no control token is added, and typed ones stay text."""
    controls = _controls(tokenizer)
    return controls.encode(text) if controls.pattern.search(text) else _encode(tokenizer, text)


def _encode(tokenizer: Any, text: str) -> list[int]:
    # Callers check the window themselves, so the warning about long input is noise.
    return tokenizer.encode(text, add_special_tokens=False, verbose=False)


def _render(tokenizer: Any, messages: Sequence[Message]) -> str:
    from jinja2 import TemplateError

    name = tokenizer.name_or_path
    if not tokenizer.chat_template:
        raise CipError(f"The model {name} has no chat template. Choose an instruct or chat model.")
    try:
        return tokenizer.apply_chat_template(
            list(messages), add_generation_prompt=True, tokenize=False
        )
    except TemplateError as error:
        raise CipError(
            f"The chat template of {name} refuses these messages ({error}). Choose another model."
        ) from error


class _Controls:
    """A tokenizer's control tokens, each with an alias that no document can guess."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        template = str(tokenizer.chat_template or "")
        # Some models, such as DeepSeek's, don't flag their role markers as special.
        self._tokens = {
            token_id: token
            for token_id, token in tokenizer.added_tokens_decoder.items()
            if token.special or (token.content.strip() and token.content in template)
        }
        secret = uuid.uuid4().hex
        self._aliases = {t.content: f"<{secret}:{i}>" for i, t in self._tokens.items()}
        self._swaps = self._aliases | {alias: text for text, alias in self._aliases.items()}
        longest_first = sorted(self._swaps, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def swap(self, text: str) -> str:
        """Exchange each control token with its alias, and each alias with its token."""
        return self.pattern.sub(lambda match: self._swaps[match[0]], text)

    def encode(self, text: str) -> list[int]:
        """Read control tokens as text, and aliases as the tokens that they stand for."""
        copy, real_ids = self._copy
        ids: list[int] = []
        for i in copy.encode(text, add_special_tokens=False).ids:
            if i in self._tokens and i != self._tokenizer.unk_token_id:
                # A Unigram vocabulary also holds its control tokens as pieces, so spell them out.
                letters = map(copy.token_to_id, self._tokens[i].content)
                ids.extend(letter for letter in letters if letter is not None)
            else:
                ids.append(real_ids.get(i, i))
        return ids

    @cached_property
    def _copy(self) -> tuple[Any, dict[Any, int]]:
        from tokenizers import AddedToken, Tokenizer

        copy = Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())
        copy.no_truncation()
        copy.no_padding()
        tokens = self._tokens.values()
        copy.add_special_tokens([token.content for token in tokens if not token.special])
        copy.encode_special_tokens = True
        copy.add_tokens(
            [
                AddedToken(
                    self._aliases[t.content], lstrip=t.lstrip, rstrip=t.rstrip, normalized=False
                )
                for t in tokens
            ]
        )
        return copy, {
            copy.token_to_id(self._aliases[token.content]): token_id
            for token_id, token in self._tokens.items()
        }


_controls = lru_cache(maxsize=8)(_Controls)
