# One run on Kubernetes, with KubeRay. Build jobs/Dockerfile and name your image below, then:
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
    workerGroupSpecs:
      - groupName: gpu
        replicas: 1
        minReplicas: 1
        maxReplicas: 8
        rayStartParams: {disable-usage-stats: "true"}
        template:
          spec:
            containers:
              - name: ray-worker
                image: registry.example.com/cip:latest
                envFrom: [{secretRef: {name: cip-keys}}]
                resources:
                  requests: {cpu: "7", memory: 28Gi, nvidia.com/gpu: 1}
                  limits: {cpu: "7", memory: 28Gi, nvidia.com/gpu: 1}
