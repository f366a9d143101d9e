# An autoscaling cluster on AWS: a head, and CPU or GPU workers while a run needs them.
# docs/cluster.md has the steps. Replace ACCOUNT, and the region wherever it stands.
cluster_name: cip
max_workers: 16
idle_timeout_minutes: 5
auth_mode: token   # `ray up` makes ~/.ray/auth_token if need be, and gives it to every node.

docker:
  image: ACCOUNT.dkr.ecr.us-east-1.amazonaws.com/cip:latest   # It is built from jobs/Dockerfile.
  container_name: cip
  pull_before_run: true
  run_options: [--ulimit nofile=65536:65536]

# These run on the machine, before the image is pulled. A public image needs no login.
initialization_commands:
  - >-
    aws ecr get-login-password --region us-east-1 |
    docker login --username AWS --password-stdin ACCOUNT.dkr.ecr.us-east-1.amazonaws.com

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

# jobs/aws-roles.yaml makes the two instance profiles. Ray's own role cannot pass one to workers.
head_node_type: head
available_node_types:
  head:
    resources: {}
    node_config:
      InstanceType: m6i.2xlarge
      IamInstanceProfile: {Name: cip-head}
      # The newest Deep Learning Base AMI has Docker, the NVIDIA container toolkit and a driver for
      # CUDA 13. The one that Ray would choose is made for CUDA 11.
      ImageId: &image resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 200, VolumeType: gp3}
  cpu_worker:
    min_workers: 0
    max_workers: 8
    resources: {CPU: 16}
    node_config:
      InstanceType: m6i.4xlarge
      IamInstanceProfile: {Name: cip-worker}
      ImageId: *image
      BlockDeviceMappings: *disk
  gpu_worker:
    min_workers: 0
    max_workers: 8
    resources: {CPU: 8, GPU: 1}
    # Ray only chooses NVIDIA's runtime, which by itself shows the container no GPU.
    docker: {worker_run_options: [--gpus all]}
    node_config:
      InstanceType: g5.2xlarge
      IamInstanceProfile: {Name: cip-worker}
      ImageId: *image
      BlockDeviceMappings: *disk

file_mounts:
  # Its lines, such as OPENAI_API_KEY=..., become each node's environment. It may be empty.
  # Leave AWS keys out, since they would take the place of the roles.
  ~/cip-keys.env: ~/.config/cip/keys.env

# The image has everything, so Ray's default installs are switched off.
setup_commands: []
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    set -a; . ~/cip-keys.env; set +a;
    ray start --head --port=6379 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - >-
    set -a; . ~/cip-keys.env; set +a;
    ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
