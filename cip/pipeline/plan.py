"""Groups the stages into actor pools that fit the machine or the cluster."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from cip.config import Pipeline, PoolSettings, TargetSettings, VllmSettings
from cip.errors import CipError
from cip.methods import methods_of, needs_graph
from cip.pipeline.gpus import GpuNeed, share_gpus
from cip.stages.answering import calls
from cip.stages.chain import REFINING

log = logging.getLogger(__name__)
_SMALL_CLUSTER_CPUS = 8
_THREADS = 4
_SPARE_CPUS = 1  # for reading, searching and writing
_LIGHT_CPUS = 0.01
_QUICK_QUEUE = 8
_ENGINE_PROMPTS = 1024
_SEARCHING_RECORDS = 16
_GPU_RECORDS, _CPU_RECORDS = 16, 2
# These are rough, and only decide which stage gets a spare GPU.
_OUTPUT_WEIGHT = 4  # An output token takes about as long as this many input tokens.
_SENTENCE_TOKENS = 50 + 30 * _OUTPUT_WEIGHT
_SCORING_TOKENS, _JUDGING_TOKENS, _EVIDENCE_TOKENS, _CONTEXT_TOKENS = 800, 4000, 900, 8000


@dataclass(frozen=True)
class Cluster:
    cpus: int
    gpus: int
    node_cpus: int  # of the largest node
    local: bool  # It is one machine, so it cannot grow.
    cpu_engines: bool = False  # The installed vLLM is a build for CPUs.


@dataclass(frozen=True)
class Pool:
    name: str
    stages: tuple[str, ...]
    target: str | None = None
    actors: int = 1
    cpus: float = _LIGHT_CPUS
    gpus: float = 0
    threads: int = 1  # for its models
    records: int = 1  # in an actor at once
    waiting: int = 1  # queued at an actor, to bridge the scheduler's delay
    shares_cores: bool = False  # It computes only while it holds the machine's core lock.
    grows: bool = False  # beyond `actors`, as the cluster does
    pays: bool = False  # It calls a target or a judge.

    @property
    def key(self) -> str:
        return f"{self.name}:{self.target}" if self.target else self.name


@dataclass(frozen=True)
class _Demand:
    pool: Pool
    chosen: PoolSettings
    computes: bool = False  # False if it only waits for other machines
    neural: bool = False
    model: str | None = None  # what a GPU would run
    tokens: int = 0  # through that model, for one record
    engine: VllmSettings | None = None
    single: bool = False  # Its limits hold only if it has one actor.


def plan_pools(
    pipeline: Pipeline,
    cluster: Cluster,
    task: str = "answer",
    model_bytes: Callable[[str], int] = lambda model: 1,
) -> list[Pool]:
    """Return the pools of a `task`, which is refine, answer or score, in the stages' order."""
    demands = [] if task == "score" else list(_refining(pipeline, cluster))
    if task == "answer":
        demands += [_answering(pipeline, target, cluster) for target in pipeline.targets]
    if task != "refine":
        demands.append(_scoring(pipeline, cluster))
    needs = [
        GpuNeed(d.chosen, d.engine, d.tokens * model_bytes(d.model) if d.model else 0)
        for d in demands
    ]
    shares = share_gpus(needs, cluster.gpus)
    on_cpus = [d for d, (_, gpus) in zip(demands, shares, strict=True) if d.computes and not gpus]
    pools = [
        _fitted(demand, *share, cluster, on_cpus)
        for demand, share in zip(demands, shares, strict=True)
    ]
    _require_fit(pools, cluster)
    return pools


def _refining(pipeline: Pipeline, cluster: Cluster) -> Iterator[_Demand]:
    """Neighbouring CPU stages share a pool. Searching and a GPU's reading each have their own."""
    extractor, resources = pipeline.extractor, pipeline.resources
    retrieves = any(method.retrieval for method in methods_of(pipeline).values())
    if not needs_graph(pipeline):
        if retrieves:
            yield _Demand(Pool("extract", ("select",)), resources.extract, True, True)
        return
    has_gpu = cluster.gpus > 0 if resources.extract.gpus is None else resources.extract.gpus > 0
    apart = {"search"} if pipeline.search.enabled else set()
    if extractor.backend in ("vllm", "openai") or (extractor.backend == "local" and has_gpu):
        apart.add("read")
    for _, group in groupby(REFINING, lambda stage: stage if stage in apart else None):
        stages = tuple(group)
        ranks = bool(extractor.ranker and {"select", "sift"}.intersection(stages))
        neural = ranks or (retrieves and "select" in stages)
        if "read" in stages:
            yield _reading(pipeline, cluster, stages, neural)
        elif stages == ("search",):
            yield _Demand(Pool("search", stages, records=_SEARCHING_RECORDS), PoolSettings())
        else:
            chosen = resources.select if "select" in stages else PoolSettings()
            yield _Demand(Pool(stages[0], stages), chosen, True, neural)


def _reading(pipeline: Pipeline, cluster: Cluster, stages: tuple[str, ...], ranks: bool) -> _Demand:
    extractor, pool = pipeline.extractor, Pool("extract", stages)
    demand = _Demand(pool, pipeline.resources.extract, True, ranks)
    if extractor.backend in ("vllm", "openai"):
        records = min(max(_ENGINE_PROMPTS // extractor.max_sentences, 8), 256)
        demand = replace(demand, pool=replace(pool, records=records), computes=False)
    if extractor.backend not in ("local", "vllm"):
        return demand
    demand = replace(demand, computes=True, neural=True)
    if extractor.backend == "vllm" and cluster.cpu_engines:
        return demand
    return replace(
        demand,
        model=extractor.model if stages == ("read",) else None,
        tokens=extractor.max_sentences * _SENTENCE_TOKENS,
        engine=extractor.vllm if extractor.backend == "vllm" else None,
    )


def _answering(pipeline: Pipeline, target: TargetSettings, cluster: Cluster) -> _Demand:
    pool = Pool("answer", ("answer",), target.name, records=_records_for(target), pays=True)
    chosen = pipeline.resources.answer
    if not target.in_process:
        if (chosen.actors or 1) > 1 and not any(t.in_process for t in pipeline.targets):
            raise CipError(
                "resources.answer.actors must be 1 with a hosted target, so that its limits "
                "hold. Raise the target's `concurrency` instead."
            )
        return _Demand(pool, PoolSettings(), single=True)
    if target.provider == "vllm" and cluster.cpu_engines:
        return _Demand(pool, chosen, True, True)
    prompts = sum(
        _CONTEXT_TOKENS if "{context}" in method.template else _EVIDENCE_TOKENS
        for method in methods_of(pipeline).values()
    )
    replies = len(pipeline.methods) * target.max_output_tokens * _OUTPUT_WEIGHT
    engine = target.vllm if target.provider == "vllm" else None
    return _Demand(
        pool, chosen, True, True, target.model, pipeline.repeats * (prompts + replies), engine
    )


def _scoring(pipeline: Pipeline, cluster: Cluster) -> _Demand:
    scorer, pool, chosen = pipeline.scorer, Pool("score", ("score",)), pipeline.resources.score
    responses = len(pipeline.targets) * len(pipeline.methods) * pipeline.repeats
    model = scorer.model if scorer.uses_entailment else None
    demand = _Demand(pool, chosen, True, model is not None, model, responses * _SCORING_TOKENS)
    if (judge := scorer.used_judge) is None:
        return demand
    demand = replace(demand, pool=replace(pool, records=_records_for(judge), pays=True))
    if not judge.in_process:
        if (chosen.actors or 1) > 1:
            raise CipError(
                "resources.score.actors must be 1 with a hosted judge, so that its limits hold. "
                "Raise the judge's `concurrency` instead."
            )
        return replace(demand, chosen=chosen.model_copy(update={"actors": 1}))
    if judge.provider == "vllm" and cluster.cpu_engines:
        return replace(demand, neural=True)
    engine = judge.vllm if judge.provider == "vllm" else None
    tokens = responses * _JUDGING_TOKENS
    return replace(demand, neural=True, model=judge.model, tokens=tokens, engine=engine)


def _records_for(target: TargetSettings) -> int:
    """Some records wait ready, so that a call can start the moment another ends."""
    return calls(target) + max(1, calls(target) // 2)


def _fitted(
    demand: _Demand, actors: int, gpus: float, cluster: Cluster, on_cpus: list[_Demand]
) -> Pool:
    pool = replace(demand.pool, actors=actors, gpus=gpus)
    if demand in on_cpus:
        pool = _on_cpus(pool, demand, cluster, on_cpus)
    if pool.records == 1 and demand.neural and {"read", "score"}.intersection(pool.stages):
        pool = replace(pool, records=_GPU_RECORDS if gpus else _CPU_RECORDS)
    fixed = cluster.local or demand.chosen.actors or demand.single
    return replace(
        pool,
        actors=demand.chosen.actors or pool.actors,
        grows=not fixed and (pool.cpus >= 1 or pool.gpus > 0),
        waiting=1 if demand.neural and not gpus else max(_QUICK_QUEUE, pool.records // 4),
    )


def _on_cpus(pool: Pool, demand: _Demand, cluster: Cluster, on_cpus: list[_Demand]) -> Pool:
    share = (cluster.cpus - _SPARE_CPUS) // len(on_cpus)
    if cluster.cpus >= _SMALL_CLUSTER_CPUS and share:
        threads = min(_THREADS, share, cluster.node_cpus) if demand.neural else 1
        return replace(pool, actors=share // threads, cpus=threads, threads=threads)
    if not demand.neural:
        return replace(pool, actors=max(share, 1))
    cores = max(min(cluster.node_cpus, cluster.cpus), 1)
    if any(other.pool.target for other in on_cpus):
        # Each model gets all the cores in turn, so that a target's seconds are its own.
        return replace(pool, threads=cores, shares_cores=cluster.local)
    return replace(pool, threads=max(cores // sum(other.neural for other in on_cpus), 1))


def _require_fit(pools: list[Pool], cluster: Cluster) -> None:
    for resource, most in (("gpus", cluster.gpus), ("cpus", cluster.cpus)):
        needed = round(sum(pool.actors * getattr(pool, resource) for pool in pools), 6)
        shortfall = f"The pipeline needs {needed:g} {resource[:3].upper()}s and there are {most}."
        if needed > most and cluster.local:
            cure = "Lower the numbers under `resources`, or use `local` in place of `vllm`."
            raise CipError(f"{shortfall} {cure}")
        if needed > most:  # Ray cannot tell what an autoscaler may add.
            log.warning("%s It waits for the cluster to add them.", shortfall)
