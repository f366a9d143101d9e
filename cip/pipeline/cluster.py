"""Join the cluster that this job runs on, or start a private one."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from cip.errors import CipError
from cip.pipeline.resources import Cluster
from cip.store.paths import DiskPath, StorePath

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DISABLE_IMPORT_WARNING": "1",
    "RAY_BACKEND_LOG_LEVEL": "fatal",
    "RAY_SCHEDULER_EVENTS": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_PRIVATE = {
    # Despite its name, this is Ray's switch for binding to loopback on any system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Ray's default lets any other busy program starve the workers.
    "RAY_worker_niceness": "0",
    "RAY_enable_open_telemetry": "0",
    "RAY_enable_metrics_collection": "0",
    # Only a dashboard reads these, and they take about 50 KB for each record.
    "RAY_task_events_report_interval_ms": "0",
}
_OBJECT_STORE_BYTES = 512 * 2**20
_PROBE_S = 60


@contextmanager
def ray_cluster() -> Iterator[Cluster]:
    """A connection that the caller already has is used and left open."""
    connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    address = os.environ.get("RAY_ADDRESS")  # Ray sets it for a submitted job
    for name, value in (_QUIET if address or connected else _QUIET | _PRIVATE).items():
        os.environ.setdefault(name, value)
    import ray

    if not connected:
        _connect(address)
        if threading.current_thread() is threading.main_thread():
            # A scheduler's request to end is a Ctrl-C. Ray's own handler would just exit.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield connected_cluster()
    finally:
        if not connected:
            ray.shutdown()


def connected_cluster() -> Cluster:
    import ray

    if not ray.is_initialized():
        raise CipError("Ray is not running in this process. Call ray.init() first.")
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    cpus, gpus = ([int(node.get(kind, 0)) for node in nodes] for kind in ("CPU", "GPU"))
    local = not os.environ.get("RAY_ADDRESS") and len(nodes) == 1
    return Cluster(sum(cpus), sum(gpus), max(cpus), local, 0 if local else _promised_gpus())


def beside_driver() -> dict[str, Any]:
    """Options for an actor that must outlive any worker node."""
    return {"label_selector": _on_node(sys.modules["ray"].get_runtime_context().get_node_id())}


def require_shared(file: StorePath) -> None:
    """On several nodes, a local path serves only if each of them sees the driver's file."""
    import ray

    nodes = [node for node in ray.nodes() if node["Alive"]]
    if not isinstance(file, DiskPath) or len(nodes) == 1:
        return
    sees = ray.remote(num_cpus=0)(lambda: file.exists())
    probes = [sees.options(label_selector=_on_node(node["NodeID"])).remote() for node in nodes]
    answered, _ = ray.wait(probes, num_returns=len(probes), timeout=_PROBE_S)
    for node, probe in zip(nodes, probes, strict=True):
        # A node that died meanwhile never answers, and gets no work either.
        if probe in answered and not ray.get(probe):
            raise CipError(
                f"The node {node['NodeManagerHostname']} cannot see {file.local.parent}. "
                "Write to s3://, or to a folder that all nodes mount."
            )


def _on_node(node_id: str) -> dict[str, str]:
    return {"ray.io/node-id": node_id}


def _promised_gpus() -> int:
    """What the autoscaler may add. Ray has no public call for this, so its absence is no fault."""
    try:
        limits = sys.modules["ray._private.state"].state.get_max_resources_from_cluster_config()
        return int((limits or {}).get("GPU", 0))
    except Exception:
        return 0


def _connect(address: str | None) -> None:
    import ray

    private = {
        "include_dashboard": False,
        "object_store_memory": _OBJECT_STORE_BYTES,
        "_node_ip_address": "127.0.0.1",
        # Search tasks come in bursts, and a new worker takes longer to start than a search.
        "_system_config": {"kill_idle_workers_interval_ms": 0},
    }
    try:
        with _silenced(), nullcontext() if address else _kept_private():
            ray.init(
                address or "local",
                log_to_driver=False,
                logging_level=logging.ERROR,
                **({} if address else private),
            )
    except Exception as error:
        cure = "Check RAY_ADDRESS, or unset it to run on this machine." if address else ""
        raise CipError(f"Ray did not start: {error} {cure}".strip()) from error


@contextmanager
def _silenced() -> Iterator[None]:
    """Ray's core writes start-up notices straight to the descriptor, past any logger."""
    original = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


@contextmanager
def _kept_private() -> Iterator[None]:
    """No setting does these, so a test watches over them."""
    from unittest.mock import patch

    with (
        # The usage reporter starts even with statistics off, and calls cloud metadata services.
        patch("ray._private.node.Node.start_api_server"),
        # This one forwards logs that we do not print, and is slow to start.
        patch("ray._private.node.Node.start_log_monitor"),
        # The loopback switch is read on import, which a caller may have done already.
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        yield
