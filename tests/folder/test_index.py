import random
import signal
import subprocess
import sys

import pytest

from cip.corpus.file_text import FileText
from cip.folder import index as index_module
from cip.folder.index import Excerpt, FolderIndex

NOTES = {"boiler.txt": "The boiler leaks.", "roof.txt": "The roof was mended."}
WRITER = """
import os, signal, sys
from pathlib import Path
from cip.corpus.file_text import FileText
from cip.folder import index

def read(names):
    for number, name in enumerate(names):
        if number == int(sys.argv[2]):
            os.kill(os.getpid(), signal.SIGKILL)
        print(name, flush=True)
        yield name, FileText("The boiler leaks.")

index._COMMIT_CHARS = 50
index.FolderIndex(Path(sys.argv[1])).update({f"{n}.txt": "1" for n in range(10)}, read)
"""


def writer(directory, killed_at=-1):
    command = [sys.executable, "-c", WRITER, str(directory), str(killed_at)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_only_new_and_changed_files_are_read(indexed):
    indexed(NOTES)
    indexed(NOTES)
    assert indexed.read == []
    index = indexed({"roof.txt": "The gutter was cleared.", "door.txt": "The door sticks."})
    assert indexed.read == ["door.txt", "roof.txt"]
    assert index.search("gutter", 100) == [Excerpt("roof.txt", 0, 23)]
    assert "boiler.txt" not in {excerpt.name for excerpt in index.search("boiler leaks", 100)}


def test_a_file_that_became_unreadable_leaves_and_is_tried_again(indexed, tmp_path):
    indexed({"roof.txt": "The roof was mended."})
    index = FolderIndex(tmp_path / "index")
    index.update({"roof.txt": "2"}, lambda names: [])
    assert index.search("roof", 100) == []
    index.update({"roof.txt": "2"}, lambda names: [(names[0], FileText("A roof."))])
    assert index.search("roof", 100) == [Excerpt("roof.txt", 0, 7)]


def test_an_error_in_reading_leaves_the_index_usable(indexed):
    def read(names):
        raise OSError("The disk is gone.")

    with pytest.raises(OSError, match="disk"):
        indexed({}).update({"roof.txt": "1"}, read)
    assert indexed(NOTES).search("roof", 100)[0].name == "roof.txt"


def test_results_do_not_depend_on_how_the_index_was_built(indexed):
    rng = random.Random(0)
    words = "boiler roof gutter door pump valve cable fuse ladder window".split()  # noqa: SIM905

    def text():
        lines = (" ".join(rng.choices(words[: rng.randint(2, 10)], k=5)) for _ in range(999))
        return ".\n\n".join(next(lines).capitalize() for _ in range(rng.choice([1, 1, 1, 200])))

    texts = {f"{number}.txt": text() for number in range(400)}
    names = rng.sample(sorted(texts), len(texts))
    indexed({name: text() for name in names[:200]} | {"gone.txt": "Window fuse."}, "steps")
    indexed({name: texts[name] for name in names[100:300]}, "steps")
    in_steps, at_once = indexed(texts, "steps"), indexed(texts, "once")
    for question in ["boiler", "window fuse", "roof gutter ladder pump", "nothing"]:
        assert in_steps.search(question, 9000) == at_once.search(question, 9000) != []


@pytest.mark.parametrize("pattern", ["meta.json", "layout", "*.store", "*.idx", "*.term", "*.del"])
@pytest.mark.parametrize("damage", ["flip", "empty", "remove"])
def test_a_damaged_index_is_built_anew(indexed, tmp_path, pattern, damage):
    indexed(NOTES | {"gone.txt": "A door."})
    indexed(NOTES)
    [file] = (tmp_path / "index").rglob(pattern)
    data = file.read_bytes()
    file.unlink()
    if damage != "remove":
        file.write_bytes(bytes([data[0] ^ 1]) + data[1:] if damage == "flip" else b"")
    assert indexed(NOTES).search("roof", 100)[0].name == "roof.txt"
    assert indexed.read == sorted(NOTES)


def test_an_index_of_another_layout_is_built_anew(indexed, monkeypatch):
    indexed(NOTES)
    monkeypatch.setattr(index_module, "LAYOUT_VERSION", 0)
    indexed(NOTES)
    assert indexed.read == sorted(NOTES)


def test_a_killed_update_goes_on_from_its_last_commit(tmp_path):
    killed = writer(tmp_path, killed_at=7)
    killed.communicate()
    assert killed.returncode == -signal.SIGKILL
    assert writer(tmp_path).communicate()[0].split() == ["6.txt", "7.txt", "8.txt", "9.txt"]
    assert len(FolderIndex(tmp_path).search("boiler", 1000)) == 10


def test_two_processes_read_each_file_once(tmp_path):
    writers = [writer(tmp_path), writer(tmp_path)]
    assert sum(len(process.communicate()[0].split()) for process in writers) == 10
    assert [process.returncode for process in writers] == [0, 0]


@pytest.mark.parametrize(
    "question",
    ['roof AND (kind:file OR "', "-roof^9 [a TO *] \\", "roof \x00 \ud800", "roof " * 9999],
    ids=["operators", "ranges", "not text", "long"],
)
def test_a_question_is_never_query_syntax(indexed, question):
    assert indexed(NOTES).search(question, 100)[0].name == "roof.txt"


def test_empty_folders_files_and_questions(indexed):
    assert indexed({}).search("roof", 100) == []
    assert indexed({"blank.txt": " \n"}).search("What is in Blank?", 100) == []
    assert indexed({"a \udcff.txt": "A roof."}).search("", 100) == [Excerpt("a \udcff.txt", 0, 7)]
