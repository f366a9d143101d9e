# The nightly gate on Kubernetes. It needs KubeRay 1.8 with its RayCronJob feature turned on, and
# the secret that rayjob.yaml describes. Then:
#   kubectl create configmap cip-nightly --from-file=pipeline.yaml=pipelines/nightly.yaml
#   kubectl apply -f jobs/raycronjob.yaml
apiVersion: ray.io/v1
kind: RayCronJob
metadata:
  name: cip-nightly
spec:
  schedule: "17 2 * * *"
  timeZone: Etc/UTC
  jobTemplate:
    spec:
      entrypoint: python /opt/cip/jobs/entry.py nightly /etc/cip/pipeline.yaml
      shutdownAfterJobFinishes: true
      # A retry after a failed gate would pay for a second run. The next night resumes a stopped one.
      backoffLimit: 0
      rayClusterSpec:
        rayVersion: "2.61.0"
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
              volumes: [{name: pipeline, configMap: {name: cip-nightly}}]
