import gzip
import io

import pytest

from cip.corpus.decoding import HEAD_BYTES, decode, open_text
from cip.corpus.entries import UnreadableError

WESTERN = ["Müller", "Café", "Zoë’s “yes” – 5½", "Größe: 5 m² ± 3 °C", "São João, ação", "a\xa0b"]
PLAIN = "1,Why did it stop?,The rain fell on the field.\n" * 5000


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", WESTERN)
def test_short_text(text, encoding):
    for whole in (text, f"{text}\n", f"question,context\nWhy?,{text}\n"):
        assert decode(whole.encode(encoding)) == whole
        assert open_text(io.BytesIO(whole.encode(encoding))).read() == whole


@pytest.mark.parametrize("text", ["£5", "α≤β", "→ ✓ ★ ┌─┐", "a\x1b[0m é", "😊", "!!!???###", ""])
def test_odd_utf8_is_still_utf8(text):
    assert decode(f'{{"context": "{text}"}}'.encode()) == f'{{"context": "{text}"}}'


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_first_accent_that_comes_late(encoding):
    text = f"{PLAIN}2,Who?,Zoë\n{PLAIN}3,How much?,€5\n"
    assert open_text(io.BytesIO(text.encode(encoding))).read() == text
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(5))
def test_a_block_may_end_inside_a_character(encoding, shift):
    text = "x" * shift + "雨が降った😊😊,é\n" * 9000
    assert open_text(io.BytesIO(text.encode(encoding))).read() == text


def test_a_table_is_not_read_ahead_to_find_its_encoding():
    file = io.BytesIO(PLAIN.encode() * 10)
    text = open_text(file)
    assert text.readline() == PLAIN[: PLAIN.index("\n") + 1]
    assert file.tell() <= HEAD_BYTES


@pytest.mark.parametrize(
    ("encoding", "row"),
    [
        ("cp932", "なぜ中止になりましたか？,雨が降ったので、中止になりました。"),
        ("gbk", "比赛为什么停止了？,因为今天下雨了，所以比赛停止了。"),
        ("cp1253", "Γιατί σταμάτησε ο αγώνας;,Επειδή έβρεχε πολύ."),
        ("cp1250", "Dlaczego mecz został przerwany?,Ponieważ padał deszcz i było ślisko."),
    ],
)
def test_other_code_pages_are_refused(encoding, row):
    with pytest.raises(UnreadableError, match="save it as UTF-8"):
        decode(f"question,context\n{row}\n".encode(encoding))


def test_a_late_change_of_encoding_is_reported(save, read):
    data = f"id,question,context\n0,Who?,Zoë\n{PLAIN}".encode() + "2,Who?,Zoë\n".encode("cp1252")
    first, *_, last = read(save("a.csv", data))
    assert first.record.context == "Zoë"
    assert "goes on in another encoding" in last.error


def test_a_cut_off_archive_keeps_its_first_rows(save, read):
    rows = "".join(f"{number},Who?,Zoë {number**5}\n" for number in range(300))
    data = gzip.compress(f"id,question,context\n{rows}".encode())
    first, *_, last = read(save("a.csv.gz", data[:-200]))
    assert first.record.context == "Zoë 0"
    assert "cut off" in last.error
