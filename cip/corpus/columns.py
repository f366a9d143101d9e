"""Decides which of a file's columns is the question, the context and so on."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from cip.corpus.entries import DOCUMENT_NAMES, Entry, UnreadableError


class ColumnError(UnreadableError):
    """A column is missing or ambiguous."""


@dataclass(frozen=True)
class Cells:
    known: dict[str, object]  # by our name; a role with no column is absent
    other: dict[str, object]


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    """`Ground Truth`, `ground_truth` and `groundTruth` are one name."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name)).casefold()


class Columns:
    def __init__(
        self,
        usual: Mapping[str, Sequence[str]],
        required: Sequence[tuple[str, ...]],
        chosen: Mapping[Any, str] | None = None,
    ) -> None:
        """`usual` has each role's other names, and one role of each tuple is `required`.

        `chosen` is None where users cannot name columns.
        """
        self._usual = usual
        self._required = required
        self._configurable = chosen is not None
        self._chosen = {role: name for role, name in (chosen or {}).items() if role in usual}
        self._roles = {_fold(n): role for role, names in usual.items() for n in (role, *names)}
        self._roles |= {_fold(name): role for role, name in self._chosen.items()}
        self._match = lru_cache(maxsize=256)(self._find_all)

    def recognised(self, names: Iterable[str]) -> set[str]:
        """The roles among `names`, which tell a header from a title or from data."""
        short = (_fold(name) for name in names if len(name) < 200)
        return {self._roles[name] for name in short if name in self._roles}

    def suffice(self, names: Iterable[str]) -> bool:
        found = self.recognised(names)
        return all(map(found.intersection, self._required))

    def split(self, entry: Entry) -> Cells:
        paths = self._match(entry.names)
        known = {role: _dig(entry.values[at], keys) for role, (at, keys) in paths.items()}
        # The name of a row's file is worth querying by, so it stays in the metadata too.
        used = {at for role, (at, keys) in paths.items() if not keys and role != "file"}
        other: dict[str, object] = {}
        for at, (name, value) in enumerate(zip(entry.names, entry.values, strict=True)):
            if at not in used and (name or value not in (None, "")):
                other[name if name and name not in other else f"{name or 'column'}_{at + 1}"] = (
                    value
                )
        return Cells(known, other)

    def require(self, entry: Entry) -> None:
        """Raises unless the entry has each column that is required, or that the user named."""
        found = self._match(entry.names)
        for roles in (*zip(self._chosen), *self._required):
            if found.keys().isdisjoint(roles):
                raise ColumnError(self._missing(roles[0], entry.names))

    def lack(self, role: str, entry: Entry) -> str | None:
        """Why the entry has no cell for `role`, if that is so."""
        return None if role in self._match(entry.names) else self._missing(role, entry.names)

    def _find_all(self, names: tuple[str, ...]) -> dict[str, tuple[int, list[str]]]:
        """Each role's column, and the keys that lead to it inside a nested value."""
        found: dict[str, tuple[int, list[str]]] = {}
        for role, name in self._chosen.items():
            outer, *keys = name.split(".")
            if names.count(name) == 1:
                found[role] = names.index(name), []
            elif (at := self._find(role, [name], names)) is not None:
                found[role] = at, []
            elif keys and (at := self._find(role, [outer], names)) is not None:
                found[role] = at, keys
        taken = {at for at, keys in found.values() if not keys}
        free = tuple("" if at in taken else name for at, name in enumerate(names))
        for role, others in self._usual.items():
            if role not in self._chosen:
                at = self._find(role, [role], free)
                if (at := self._find(role, others, free) if at is None else at) is not None:
                    found[role] = at, []
        return found

    def _find(self, role: str, wanted: Sequence[str], names: tuple[str, ...]) -> int | None:
        folded = {_fold(name) for name in wanted}
        found = [at for at, name in enumerate(names) if _fold(name) in folded]
        if len(found) > 1:
            first, second = (names[at] for at in found[:2])
            cure = "rename one"
            if self._configurable and first != second:
                cure = f"choose one, as in --set input.columns.{role}={_quoted(first)}"
            raise ColumnError(f"both {first!r} and {second!r} could be the {role} column; {cure}")
        return found[0] if found else None

    def _missing(self, role: str, names: tuple[str, ...]) -> str:
        if role == "question" and names[:2] == DOCUMENT_NAMES:
            return 'a document needs a question; ask one with --question "..."'
        shown = ", ".join(repr(name[:40]) for name in names[:20] if name) or "none"
        wanted = self._chosen.get(role, role)
        free = [name for name in names if name and not self.recognised([name])]
        near = difflib.get_close_matches(wanted, free, n=1)
        cure = f"name one of them {role!r}"
        if self._configurable:
            cure = f"name it with --set input.columns.{role}={_quoted(near[0]) if near else 'NAME'}"
        if role == "question" and role not in self._chosen:
            cure += ", or ask with --question"
        if role == "context" and role not in self._chosen and "file" in self._usual:
            cure += ", or name each row's documents in a `file` column, or give --documents DIR"
        return f"there is no {wanted!r} column (found: {shown}); {cure}"


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w.-]+", name) else f'"{name}"'


def _dig(value: object, keys: list[str]) -> object:
    for key in keys:
        if isinstance(value, list):
            value = [_dig(item, [key]) for item in value]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
