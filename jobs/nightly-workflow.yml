# Copy to .github/workflows/ in a repository that holds cip and your pipeline.
# The output must be s3://, or the baseline is lost with the runner.
name: cip nightly
on:
  schedule: [{cron: "17 2 * * *"}]
  workflow_dispatch:
permissions: {contents: read}
concurrency: cip-nightly
jobs:
  nightly:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    env:
      RESULTS: s3://your-bucket/results/nightly
      AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
      AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      CIP_WEBHOOK_URL: ${{ secrets.CIP_WEBHOOK_URL }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - run: pip install --constraint constraints.txt .
      - run: cip nightly pipelines/nightly.yaml --output "$RESULTS"
      - if: always()
        run: aws s3 cp "$RESULTS" night --recursive --exclude '*' --include report.html --include junit.xml
      - if: always()
        uses: actions/upload-artifact@v4
        with: {name: night, path: night}
