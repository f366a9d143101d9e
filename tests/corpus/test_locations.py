import bz2
import gzip
import io
import json
import lzma
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cip.config import InputSettings
from cip.corpus.reader import read_rows
from cip.corpus.storage import Bucket
from cip.errors import CipError, RunStoppedError
from cip.files import local_path
from tests.s3 import s3, s3_endpoint, start_server  # noqa: F401

# ruff: noqa: F811


def lines(*ids):
    rows = ({"id": name, "question": "Why?", "context": "Rain."} for name in ids)
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def parquet(*ids):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist([json.loads(lines(name)) for name in ids]), file)
    return file.getvalue()


def zipped(data, name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
        archive.writestr(f"__MACOSX/._{name}", "x")
    return file.getvalue()


def ids(rows):
    return [row.error or row.record.id for row in rows]


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst", "lz4", "zip"])
@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_compressed_files(save, read, kind, suffix):
    wanted = [f"r{number}" for number in range(1500)]  # past the bytes read to find the encoding
    data = (lines if kind == "jsonl" else parquet)(*wanted)
    packed = {
        "gz": gzip.compress,
        "bz2": bz2.compress,
        "xz": lzma.compress,
        "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
        "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
        "zip": lambda data: zipped(data, f"a.{kind}"),
    }[suffix](data)
    assert ids(read(save(f"a.{kind}.{suffix}", packed), limit=3)) == wanted[:3]


def test_a_cut_off_archive_keeps_its_whole_rows(save, read):
    *good, cut = read(save("a.jsonl.gz", gzip.compress(lines(*range(300)))[:-40]))
    assert len(good) > 200
    assert ids(good) == [str(number) for number in range(len(good))]
    assert cut.place == f"a.jsonl.gz, after line {len(good)}"
    assert "cut off" in cut.error


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("", ["a", "b", "c", "d"]),
        ("*.jsonl", ["a"]),
        ("**/*.jsonl", ["a", "b", "c", "d"]),
        ("x*", ["b", "c"]),
        ("*/y/*.jsonl", ["c"]),
        ("z [1]/*.jsonl", ["d"]),
    ],
)
def test_folders_and_globs(tmp_path, save, read, pattern, found):
    for name in ("z [1]/d", "x/y/c", "x/b", "a", ".hidden/e"):
        save(f"{name}.jsonl", lines(name[-1]))
    (tmp_path / "x/loop").symlink_to(tmp_path / "x")
    assert ids(read(tmp_path / pattern)) == found


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.csv", "does not exist"), ("*.csv", "matches no files"), ("", "holds no files")],
)
def test_nothing_to_read(tmp_path, name, message):
    with pytest.raises(CipError, match=message):
        read_rows(InputSettings(path=str(tmp_path / name)))


def test_local_locations_are_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", "/home/someone")
    assert local_path("a/../b") == str(tmp_path / "b")
    assert local_path("~/b") == "/home/someone/b"
    with pytest.raises(CipError, match="gs:// is not supported"):
        local_path("gs://bucket/a")


def test_s3_files_prefixes_and_globs(s3, read):
    url = s3.put("in/year=2024/a b.parquet", parquet("a"))
    s3.put("in/year=2025/b.jsonl.gz", gzip.compress(lines("b")))
    s3.put("input/c.jsonl", lines("c"))
    assert ids(read(url)) == ["a"]
    assert ids(read(s3.url("in/*/*.gz"))) == ["b"]
    assert ids(read(s3.url())) == ["a", "b", "c"]
    assert [(row.place, row.record.metadata) for row in read(s3.url("in/"))] == [
        ("year=2024/a b.parquet, row 1", {"year": "2024"}),
        ("year=2025/b.jsonl.gz, line 1", {"year": "2025"}),
    ]
    with pytest.raises(CipError, match="does not exist"):
        read(s3.url("in/none.csv"))
    with pytest.raises(CipError, match="the bucket s3://no-such-bucket does not exist"):
        Bucket("s3://no-such-bucket/a")


def test_a_profile_supplies_the_keys_and_region(s3, save, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_DEFAULT_REGION"):
        monkeypatch.delenv(name)
    keys = "aws_access_key_id = from-profile\naws_secret_access_key = testing\nregion = us-east-1"
    save("aws-config", f"[profile work]\n{keys}\n")
    monkeypatch.setenv("AWS_PROFILE", "work")
    assert Bucket(s3.put("a.txt", b"saved")).open(f"{s3.name}/a.txt").read() == b"saved"
    monkeypatch.setenv("AWS_PROFILE", "wrok")
    with pytest.raises(CipError, match="wrok"):
        Bucket(s3.url())


def test_refused_keys(s3, monkeypatch):
    monkeypatch.setattr("moto.settings.INITIAL_NO_AUTH_ACTION_COUNT", 0)
    with pytest.raises(CipError, match=r"denied \(InvalidAccessKeyId\).*AWS_PROFILE"):
        Bucket(s3.url("a.csv"))


def test_an_outage_stops_the_read_and_rejects_nothing(s3, monkeypatch):
    s3.put("a.jsonl", lines("a"))
    s3.put("b.jsonl", lines("b"))
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    server, endpoint = start_server()  # moto's servers in one process share their buckets
    try:
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        rows = read_rows(InputSettings(path=s3.url()))
        assert next(rows).record.id == "a"
    finally:
        server.stop()
    with pytest.raises(RunStoppedError, match=r"b\.jsonl failed"):
        next(rows)
    with pytest.raises(CipError, match="cannot reach S3"):
        Bucket(s3.url())
