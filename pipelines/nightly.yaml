# A scheduled evaluation: cip nightly pipelines/nightly.yaml. jobs/ has the schedules.
input: {path: "s3://your-bucket/golden/", limit: 200}
output: s3://your-bucket/results/nightly
targets:
  - {name: production, provider: openai, model: gpt-4o-mini, price: {input: 0.15, output: 0.60}}
methods: [cip-focused]
budget_usd: 5
nightly:
  thresholds: {ar: 0.7, abstention: 0.3}
