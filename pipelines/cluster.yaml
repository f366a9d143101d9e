# A corpus in S3, answered by a hosted model: cip submit pipelines/cluster.yaml --address URL
# OPENAI_API_KEY comes from the nodes' environment. Look the prices up before you rely on them.
input: {path: "s3://your-bucket/corpus/"}
output: s3://your-bucket/results/corpus
targets:
  - name: gpt-4o-mini
    provider: openai
    model: gpt-4o-mini
    concurrency: 32
    requests_per_minute: 3000
    price: {input: 0.15, output: 0.60}
methods: [direct, cip-focused]
budget_usd: 100
# The small models run on CPU workers. This would ask the autoscaler for GPU workers instead:
# resources: {extract: {gpus: 1}, score: {gpus: 1}}
