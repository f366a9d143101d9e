"""Turns the paths that a row names into files, and keeps them inside the documents' folder."""

import difflib
import logging
import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from cip.corpus.entries import UnreadableError
from cip.corpus.formats import is_document
from cip.corpus.sources import Listing, NoFilesError, Source, address_in
from cip.corpus.values import valid_text
from cip.errors import CipError
from cip.files import is_s3

log = logging.getLogger(__name__)
_NAMES_SHOWN = 3
_MOST_COMPARED = 2000


class Folder:
    """Files are named by their path from here. If it is `confined`, no path may lead out of it."""

    def __init__(self, address: str, *, confined: bool) -> None:
        self.address, self._confined = address, confined
        self._prefix = f"{address.rstrip('/')}/"

    def documents(self) -> list[Source]:
        """Return all the documents in the folder and below it."""
        inside = []
        for source in self._documents_among(list(Listing(self.address)), self.address):
            if self._holds(source.address):
                inside.append(self.named(source))
            else:
                log.warning(
                    "%s is left out: it is a link that leads out of the folder", source.name
                )
        return inside

    def find(self, cell: str) -> list[Source]:
        """Return the files of a path, folder or glob, or of several that `;` parts."""
        paths = [path.strip().strip('"') for path in cell.split(";") if path.strip()]
        if ";" in cell:
            with suppress(UnreadableError):  # The mark may be a part of one file's name.
                return self._find(cell, suggest=False)
        return [source for path in paths or [cell] for source in self._find(path)]

    def _find(self, path: str, *, suggest: bool = True) -> list[Source]:
        for spelling in _spellings(path):
            with suppress(NoFilesError):
                return self._list(spelling)
        near = self._nearest(path) if suggest else None
        cure = f"did you mean {near!r}?" if near else "check the name, or give --documents"
        raise UnreadableError(f"there is no file {path[:300]!r} in {self.address}; {cure}")

    def _list(self, path: str) -> list[Source]:
        address = ""
        try:
            self._require_inside(address := address_in(self.address, path), path)
            sources = list(Listing(address))
        except NoFilesError:
            raise
        except (CipError, ValueError) as error:
            # An outage of the folder itself concerns every row, and must not reject them.
            if is_s3(address) and address.startswith(self._prefix):
                raise
            raise UnreadableError(f"the file {path[:300]!r} cannot be read: {error}") from None
        if [source.address for source in sources] != [address]:
            sources = self._documents_among(sources, path)
        for source in sources:
            self._require_inside(source.address, path)
        return list(map(self.named, sources))

    def _documents_among(self, sources: list[Source], path: str) -> list[Source]:
        documents = [source for source in sources if is_document(source.name)]
        if not documents:
            raise UnreadableError(f"{path} holds no PDF, DOCX, HTML or text file; check the path")
        if others := [source.name for source in sources if not is_document(source.name)]:
            shown = ", ".join(others[:_NAMES_SHOWN]) + (", …" if others[_NAMES_SHOWN:] else "")
            log.warning("Left out of %s, as no PDF, DOCX, HTML or text: %s", path, shown)
        return documents

    def _require_inside(self, address: str, path: str) -> None:
        if not self._holds(address):
            raise UnreadableError(
                f"the path {path[:300]!r} leads out of --documents; put the file in that folder"
            )

    def _holds(self, address: str) -> bool:
        if not self._confined:
            return True
        if is_s3(address) or is_s3(self.address):
            return f"{address}/".startswith(self._prefix)
        root = os.path.realpath(self.address)
        return os.path.commonpath([root, os.path.realpath(address)]) == root

    def named(self, source: Source) -> Source:
        name = source.address.removeprefix(self._prefix)
        return replace(source, name=unicodedata.normalize("NFC", valid_text(name)))

    def _nearest(self, path: str) -> str | None:
        wanted = path.casefold()
        exact = (n for folded, n in self._names.items() if wanted in _short_forms(folded))
        near = difflib.get_close_matches(wanted, list(self._names)[:_MOST_COMPARED], 1, 0.85)
        return next(exact, self._names[near[0]] if near else None)

    @cached_property
    def _names(self) -> dict[str, str]:
        """A sheet's own folder may be a whole home folder, so only its top is looked at."""
        names: list[str] = []
        with suppress(CipError, OSError):
            if self._confined:
                names = [source.name for source in Listing(self.address)]
            elif not is_s3(self.address):
                names = sorted(os.listdir(self.address))  # noqa: PTH208
        return {name.casefold(): valid_text(name) for name in names}


def _spellings(path: str) -> Iterator[str]:
    """Windows writes backslashes, and macOS keeps an accent apart from its letter."""
    slashed = path.replace("\\", "/")
    composed, apart = unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)
    yield from dict.fromkeys([path, slashed, composed, apart])


def _short_forms(name: str) -> tuple[str, ...]:
    base = name.rpartition("/")[2]
    return name, base, base.rpartition(".")[0]
