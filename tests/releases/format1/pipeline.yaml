input: {path: corpus, questions: ["What does the document say?"]}
output: results
extractor: {backend: parser, ranker: null}
scorer: {verifier: graph}
targets:
  - {name: t, provider: openai, model: m, base_url: "http://127.0.0.1:28471/v1"}
methods: [direct, rag, cip-focused]
