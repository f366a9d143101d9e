from cip.corpus.file_text import FileText
from cip.folder.index import Excerpt, FolderIndex


def test_a_question_finds_the_file_that_it_names(tmp_path):
    texts = {f"ACME_{year}.txt": f"Revenue was {year % 7} million." for year in (2016, 2017)}
    FolderIndex(tmp_path).update(texts, lambda names: [(n, FileText(texts[n])) for n in names])
    found = FolderIndex(tmp_path).search("What was Acme's FY17 revenue?", 1000)
    assert found == [Excerpt("ACME_2017.txt", 0, 22)]
