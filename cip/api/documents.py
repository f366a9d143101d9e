"""Files as a context for the library."""

import os
from collections.abc import Sequence
from itertools import takewhile
from threading import Lock

from cip.corpus.entries import UnreadableError
from cip.corpus.sources import Source, address_in
from cip.errors import InputError
from cip.folder.collection import Collection
from cip.folder.paths import Folder
from cip.folder.texts import LocalTexts
from cip.records import Record

PathName = str | os.PathLike[str]


class Documents:
    """What `cip.load` returns. It is accepted wherever a `context` is, and threads may share it."""

    def __init__(self, names: list[str], collection: Collection, texts: LocalTexts) -> None:
        self._names, self._collection, self._texts, self._lock = names, collection, texts, Lock()

    @property
    def names(self) -> list[str]:
        """The files, as `document` names them in results."""
        return list(self._names)

    def text(self, question: str = "") -> str:
        """Return the text whose characters the offsets of a result count.

        It is the files' whole text, or for a large folder the pages that bear on `question`.
        """
        return as_context(self, Record("", question, "")).context

    def __repr__(self) -> str:
        return f"<cip.Documents: {len(self._names)} files>"


def load(paths: PathName | Sequence[PathName]) -> Documents:
    """Read PDF, DOCX, HTML and text files: a path, folder, glob or s3:// address, or a list.

    A folder is indexed on disk, and each question is asked of the pages that bear on it.

    >>> engine.answer("Why did the trial stop?", cip.load(["protocol.pdf", "minutes.txt"]))
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given or not all(isinstance(path, str | os.PathLike) and str(path) for path in given):
        raise InputError("cip.load takes a path, or a list of paths")
    return _load([os.fspath(path) for path in given], lenient=False)


def readable(paths: Sequence[str]) -> Documents:
    """Load as `load` does, but go on without any file that cannot be read."""
    return _load(paths, lenient=True)


def _load(paths: Sequence[str], *, lenient: bool) -> Documents:
    here = Folder(address_in(".", "."), confined=False)
    try:
        found = [here.find(path) for path in paths]
        searched = any(len(sources) > 1 for sources in found)
        sources = _named([source for sources in found for source in sources])
        key = [address_in(".", path) for path in paths]
        texts = LocalTexts()
        collection = Collection(sources, texts, key, searched=searched, lenient=lenient or searched)
        collection.prepare()
    except UnreadableError as error:
        raise InputError(str(error).replace(", or give --documents", "")) from None
    return Documents(list(dict.fromkeys(source.name for source in sources)), collection, texts)


def as_context(documents: Documents, record: Record) -> Record:
    with documents._lock:
        try:
            return documents._collection.context_for(record).filled(documents._texts.text)
        except UnreadableError as error:
            raise InputError(str(error)) from None


def _named(sources: list[Source]) -> list[Source]:
    """Name each file from the folder that holds them all, so no whole path reaches a prompt."""
    levels = zip(*(source.folder.split("/") for source in sources), strict=False)
    shared = "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
    return list(map(Folder(shared, confined=False).named, sources))
