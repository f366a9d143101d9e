import pytest

from cip.store import s3 as s3_store
from cip.store.layout import Results
from tests.s3 import s3, s3_endpoint  # noqa: F401


@pytest.fixture(params=["disk", "s3"])
def anywhere(request, results, tmp_path, monkeypatch):
    if request.param == "disk":
        return results
    monkeypatch.setenv("CIP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(s3_store, "_HEARTBEAT_S", 0.1)
    monkeypatch.setattr(s3_store, "_LEASE_S", 2)
    return Results.at(request.getfixturevalue("s3").url("some results/"))
