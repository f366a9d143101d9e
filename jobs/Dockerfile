# From the repository root:
#   docker build -f jobs/Dockerfile -t cip .
#   docker build -f jobs/Dockerfile -t cip-vllm --build-arg INSTALL='.[vllm] ray==2.61.0' .
# The head and its workers must run the same image.
FROM python:3.11-slim

# The head's autoscaler sets workers up with ssh and rsync, and KubeRay's probes call wget.
# vLLM compiles kernels when it starts, and Tesseract reads scanned pages.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        g++ openssh-client rsync tesseract-ocr wget \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/cip
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY cip cip
COPY pipelines pipelines
COPY schemas schemas
COPY jobs jobs

# vLLM pins its own torch, so that image is built without constraints.txt.
ARG INSTALL="--constraint constraints.txt ."
RUN set -f && pip install --no-cache-dir ${INSTALL} && rm -r cip

ENV RAY_USAGE_STATS_ENABLED=0 VLLM_NO_USAGE_STATS=1
# GKE mounts the GPU driver here. NVIDIA_VISIBLE_DEVICES stays unset, because on Kubernetes "all"
# would show a pod the GPUs of other pods.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
