import logging
import os
import subprocess
import sys

import pytest
from hypothesis import settings

from cip.pipeline.cluster import ray_cluster
from cip.store.layout import Results
from tests.llm_server import LlmServer
from tests.runs import right_answer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared_ray" in item.fixturenames:
            item.add_marker("cluster")


@pytest.fixture(autouse=True)
def _no_real_credentials(monkeypatch):
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name.startswith(("AWS_", "CIP_WEBHOOK")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def results(tmp_path):
    return Results.at(str(tmp_path / "it's [a] folder"))


@pytest.fixture(scope="module")
def shared_ray():
    """One private cluster for a module's runs."""
    before = dict(os.environ)
    with ray_cluster():
        yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def server():
    with LlmServer(right_answer) as server:
        yield server


@pytest.fixture
def cip(monkeypatch, capsys):
    """Run the command in this process, which spares the imports of a new one."""
    from cip.cli.main import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cip", *map(str, arguments)])
        monkeypatch.setattr(logging.getLogger("cip"), "handlers", [])
        monkeypatch.setattr(logging.getLogger("cip"), "propagate", True)
        with pytest.raises(SystemExit) as stopped:
            main()
        return subprocess.CompletedProcess(arguments, stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def own_indexes(tmp_path, monkeypatch):
    """Keep a test's folder indexes out of the cache that holds the models."""
    monkeypatch.setattr("cip.folder.collection.cache_dir", lambda: tmp_path / "cache")
