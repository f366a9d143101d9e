"""The cluster files, read by Ray's own code. AWS is moto, and no command reaches a machine."""

import json
import re
from fnmatch import fnmatchcase
from pathlib import Path

import boto3
import jsonschema
import pytest
import ray
import yaml
from ray.autoscaler._private.aws.node_provider import AWSNodeProvider
from ray.autoscaler._private.command_runner import DockerCommandRunner
from ray.autoscaler._private.commands import _bootstrap_config
from ray.autoscaler._private.kuberay.autoscaling_config import (
    _derive_autoscaling_config_from_ray_cr,
)
from ray.autoscaler.v2.instance_manager.config import AutoscalingConfig

from tests.s3 import s3, s3_endpoint  # noqa: F401

# ruff: noqa: F811

ROOT = Path(__file__).parents[1]


def load(name):
    return yaml.safe_load((ROOT / name).read_text())


def allowed(role, action):
    """The resources on which the role's own policy allows the action."""
    policy = boto3.Session().client("iam").get_role_policy(RoleName=role, PolicyName="autoscale")
    return [
        statement["Resource"]
        for statement in yaml.safe_load(str(policy["PolicyDocument"]))["Statement"]
        if any(fnmatchcase(action, pattern) for pattern in statement["Action"])
    ]


def test_ray_launches_each_node_with_calls_that_the_heads_role_allows(s3, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray saves an SSH key there.
    monkeypatch.setenv("MOTO_EC2_LOAD_DEFAULT_AMIS", "false")
    aws = boto3.Session()
    aws.client("cloudformation").create_stack(
        StackName="cip-roles",
        TemplateBody=json.dumps(load("jobs/aws-roles.yaml")),
        Parameters=[{"ParameterKey": "Bucket", "ParameterValue": s3.name}],
        Capabilities=["CAPABILITY_NAMED_IAM"],
    )
    config = _bootstrap_config(load("cluster.yaml"), no_config_cache=True)
    provider = AWSNodeProvider(config["provider"], config["cluster_name"])
    calls, roles = set(), {}
    for resource in (provider.ec2, provider.ec2_fail_fast):
        events = resource.meta.client.meta.events
        events.register("before-call.ec2", lambda model, **_: calls.add(f"ec2:{model.name}"))
    for name, node_type in config["available_node_types"].items():
        (node,) = provider.create_node(
            node_type["node_config"], {"ray-node-name": name}, 1
        ).values()
        assert node.id in provider.non_terminated_nodes({})
        assert "ubuntu-24.04" in node.image_id
        profile = node.iam_instance_profile["Arn"].rpartition("/")[2]
        found = aws.client("iam").get_instance_profile(InstanceProfileName=profile)
        (roles[name],) = found["InstanceProfile"]["Roles"]
        provider.set_node_tags(node.id, {"ray-node-status": "up-to-date"})
        provider.terminate_nodes([node.id])

    head = roles.pop("head")["RoleName"]
    assert {"ec2:RunInstances", "ec2:CreateTags", "ec2:TerminateInstances"} <= calls
    assert [call for call in calls if not allowed(head, call)] == []
    assert set(allowed(head, "iam:PassRole")) == {role["Arn"] for role in roles.values()}
    (parameters,) = allowed(head, "ssm:GetParameters")
    parameter = node.image_id.removeprefix("resolve:ssm:")
    assert fnmatchcase(f"arn:aws:ssm:us-east-1::parameter{parameter}", parameters)


class Machine:
    """Stands in for SSH: records each command, and answers as a machine with no container."""

    ssh_user, cluster_name = "ubuntu", "cip"

    def __init__(self):
        self.commands = []

    def run(self, command, **_):
        self.commands.append(command)
        replies = {"command -v": b"docker", ".Config.Env": b"[]", "meminfo": b"MemAvailable: 9 kB"}
        return next((reply for part, reply in replies.items() if part in command), b"")


@pytest.mark.parametrize("name", ["head", "cpu_worker", "gpu_worker"])
def test_a_container_gets_gpus_exactly_where_ray_counts_on_them(name):
    config = AutoscalingConfig(load("cluster.yaml"), skip_content_hash=True)
    runner = DockerCommandRunner(
        config.get_docker_config(name),
        log_prefix="",
        node_id="node",
        provider=None,
        auth_config={"ssh_user": "ubuntu"},
        cluster_name="cip",
        process_runner=None,
        use_internal_ip=True,
    )
    runner.ssh_command_runner = machine = Machine()
    runner.run_init(as_head=name == "head", file_mounts={}, sync_run_yet=True)
    (start,) = (command for command in machine.commands if command.startswith("docker run"))
    assert ("--gpus all" in start) == ("GPU" in config.get_node_resources(name))
    assert config.get_worker_setup_commands(name) == []


def test_rays_validation_notices_a_misspelt_setting():
    with pytest.raises(jsonschema.ValidationError):
        AutoscalingConfig(load("cluster.yaml") | {"max_wrokers": 1}, skip_content_hash=True)


def test_the_image_has_the_programs_that_are_called_and_copies_what_exists():
    text = (ROOT / "jobs" / "Dockerfile").read_text().replace("\\\n", " ")
    installed = re.search(r"apt-get install ([^&]*)", text)[1].split()
    assert {"openssh-client", "rsync", "wget", "tesseract-ocr"} <= set(installed)
    for line in re.findall(r"^COPY (.*)", text, re.MULTILINE):
        assert all((ROOT / source).exists() for source in line.split()[:-1])
    assert set(re.findall(r"ray==([\d.]+)", text)) == {ray.__version__}


def test_kuberays_autoscaler_can_add_cpu_and_gpu_workers_from_none():
    spec = load("jobs/rayjob.yaml")["spec"]["rayClusterSpec"]
    cluster = {"metadata": {"name": "cip", "namespace": "default"}, "spec": spec}
    types = _derive_autoscaling_config_from_ray_cr(cluster)["available_node_types"]
    assert spec["enableInTreeAutoscaling"]
    assert {
        name: (found["min_workers"], found["max_workers"], found["resources"].get("GPU"))
        for name, found in types.items()
    } == {"headgroup": (0, 0, None), "cpu": (0, 8, None), "gpu": (0, 8, 1)}


@pytest.mark.parametrize(("name", "command"), [("rayjob", "run"), ("raycronjob", "nightly")])
def test_a_job_runs_the_tested_ray_on_a_mounted_pipeline(name, command):
    spec = load(f"jobs/{name}.yaml")["spec"]
    job = spec["jobTemplate"]["spec"] if "jobTemplate" in spec else spec
    assert job["rayClusterSpec"]["rayVersion"] == ray.__version__
    _, entry, called, pipeline = job["entrypoint"].split()
    assert (ROOT / entry.removeprefix("/opt/cip/")).is_file()
    assert called == command
    (head,) = job["rayClusterSpec"]["headGroupSpec"]["template"]["spec"]["containers"]
    assert str(Path(pipeline).parent) in [mount["mountPath"] for mount in head["volumeMounts"]]
