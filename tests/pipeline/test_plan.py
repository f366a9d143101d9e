import pytest
from hypothesis import given
from hypothesis import strategies as st

from cip.config import Pipeline
from cip.errors import CipError
from cip.pipeline.plan import Cluster, plan_pools

HOSTED = [{"name": "t", "provider": "openai", "model": "m", "concurrency": 16}]
VLLM = {"backend": "vllm"}
SEARCH = {"provider": "wikipedia"}


def engines(*names, **vllm):
    return [{"name": name, "provider": "vllm", "model": name, "vllm": vllm} for name in names]


def pools(cpus, gpus=0, *, local=True, sizes=None, **settings):
    cluster = Cluster(cpus, gpus, cpus if local else 8, local)
    planned = plan_pools(Pipeline(**settings), cluster, "answer", lambda m: (sizes or {}).get(m, 1))
    return {pool.key: pool for pool in planned}


@given(st.integers(1, 200), st.integers(0, 8), st.booleans(), st.booleans(), st.booleans())
def test_the_pools_always_fit_with_room_to_read(cpus, gpus, hosted, light, searching):
    settings = {"targets": HOSTED} if hosted else {}
    if light:
        settings |= {"extractor": {"backend": "parser", "ranker": None}}
        settings |= {"scorer": {"verifier": "graph"}}
    planned = pools(cpus, gpus, **settings, **({"search": SEARCH} if searching else {})).values()
    assert all(pool.actors >= 1 for pool in planned)
    assert sum(pool.actors * pool.cpus for pool in planned) < cpus
    assert sum(pool.actors * pool.gpus for pool in planned) <= gpus + 1e-9


def test_a_gpu_pool_only_reads_and_searches_have_their_own():
    planned = pools(32, 2, extractor=VLLM, search=SEARCH, targets=HOSTED).values()
    assert [(pool.stages, pool.gpus > 0) for pool in planned] == [
        (("select",), False),
        (("search",), False),
        (("sift",), False),
        (("read",), True),
        (("link",), False),
        (("answer",), False),
        (("score",), True),
    ]
    assert list(pools(2, targets=HOSTED)) == ["extract", "answer:t", "score"]


def test_pools_grow_with_a_cluster_but_hosted_calls_keep_one_actor():
    small, large = (pools(cpus, local=False, targets=HOSTED) for cpus in (16, 64))
    assert large["extract"].actors > small["extract"].actors
    assert large["score"].grows
    assert (large["answer:t"].actors, large["answer:t"].grows) == (1, False)


@pytest.mark.parametrize("gpus", [None, 0, 0.1, 0.5])
def test_an_engine_gets_its_gpus_whatever_else_is_set(gpus):
    chosen = {"extract": {"gpus": gpus}, "answer": {"gpus": gpus}}
    targets = [*engines("a", tensor_parallel=2), {"name": "small", "model": "m"}, *HOSTED]
    planned = pools(32, 4, extractor=VLLM, targets=targets, resources=chosen)
    assert planned["extract"].gpus >= 0.9
    assert planned["answer:a"].gpus == 2
    assert planned["answer:t"].gpus == 0


def test_engines_share_a_gpu_only_if_their_memory_fits():
    with pytest.raises(CipError, match="needs 2 GPUs"):
        pools(8, 1, targets=engines("a", "b"), methods=["direct"])
    planned = pools(8, 1, targets=engines("a", "b", gpu_memory=0.45), methods=["direct"])
    assert [pool.gpus for pool in planned.values()] == [0.45, 0.45, 0]


@pytest.mark.parametrize(("large", "slowest"), [("a", "answer:a"), ("x", "extract")])
def test_spare_gpus_go_to_the_slowest_stage(large, slowest):
    extractor = VLLM | {"model": "x"}
    planned = pools(64, 8, extractor=extractor, targets=engines("a"), sizes={large: 500})
    assert planned[slowest].actors == 6


def test_any_other_pool_can_be_given_or_denied_gpus():
    chosen = {"extract": {"gpus": 0}, "answer": {"gpus": 0}, "score": {"gpus": 1}}
    assert [pool.gpus for pool in pools(16, 1, resources=chosen).values()] == [0, 0, 1]


def test_a_missing_gpu_is_an_error_on_one_machine_and_is_asked_of_a_cluster(caplog):
    with pytest.raises(CipError, match="needs 1 GPUs"):
        pools(8, extractor=VLLM)
    assert pools(0, local=False, extractor=VLLM)["extract"].gpus == 1
    assert "waits for the cluster" in caplog.text
