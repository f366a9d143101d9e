# One run on Kubernetes, with KubeRay 1.8. Build jobs/Dockerfile and name your image below.
# keys.env holds lines such as OPENAI_API_KEY=..., and AWS keys unless the pods have a role. Then:
#   kubectl create configmap cip-pipeline --from-file=pipeline.yaml=pipelines/cluster.yaml
#   kubectl create secret generic cip-keys --from-env-file=keys.env
#   kubectl apply -f jobs/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: cip
spec:
  entrypoint: python /opt/cip/jobs/entry.py run /etc/cip/pipeline.yaml
  shutdownAfterJobFinishes: true
  # A retry resumes the run, so it pays only for what is missing.
  backoffLimit: 2
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {disable-usage-stats: "true"}
      template:
        spec:
          containers:
            - name: ray-head
              image: registry.example.com/cip:latest
              envFrom: [{secretRef: {name: cip-keys}}]
              resources:
                requests: {cpu: "4", memory: 16Gi}
                limits: {cpu: "4", memory: 16Gi}
              volumeMounts: [{name: pipeline, mountPath: /etc/cip}]
          volumes: [{name: pipeline, configMap: {name: cip-pipeline}}]
    # KubeRay submits the job only when every replica is ready, so both groups start empty.
    workerGroupSpecs:
      - groupName: cpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {disable-usage-stats: "true"}
        template:
          spec:
            containers:
              - name: ray-worker
                image: registry.example.com/cip:latest
                envFrom: [{secretRef: {name: cip-keys}}]
                resources:
                  requests: {cpu: "7", memory: 28Gi}
                  limits: {cpu: "7", memory: 28Gi}
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {disable-usage-stats: "true"}
        template:
          spec:
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: ray-worker
                image: registry.example.com/cip:latest
                envFrom: [{secretRef: {name: cip-keys}}]
                resources:
                  requests: {cpu: "7", memory: 28Gi, nvidia.com/gpu: 1}
                  limits: {cpu: "7", memory: 28Gi, nvidia.com/gpu: 1}
