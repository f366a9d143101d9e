import hashlib

import pytest

from cip.corpus.file_text import FileText
from cip.folder.index import FolderIndex


@pytest.fixture
def indexed(tmp_path):
    """Brings an index up to date with some texts. `indexed.read` has the names that it read."""

    def update(texts, directory="index"):
        def read(names):
            update.read += names
            return [(name, files[name]) for name in names]

        files = {n: t if isinstance(t, FileText) else FileText(t) for n, t in texts.items()}
        update.read = []
        index = FolderIndex(tmp_path / directory)
        index.update(
            {n: hashlib.sha256(f.text.encode()).hexdigest() for n, f in files.items()}, read
        )
        return index

    return update
