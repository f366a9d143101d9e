# The experiment of the paper's appendix B: 800 samples, seven models, four methods, three repeats.
# That is 67,200 paid calls, and it has never been run. Build the input, add each target's `price`,
# and look at `cip run pipelines/paper.yaml --dry-run` first:
#
#   cip benchmark build downloads/ --output paper.parquet --size 800 \
#     --datasets halueval=200,causalbench=300,cladder=300 \
#     --domains medical=35,legal=30,financial=20,general=15
#
# The model names follow the paper, with the instruction-tuned Llamas. Providers retire models, so
# check that each is still offered.
input: {path: paper.parquet}
output: runs/paper
methods: [direct, cot, rag, cip]
repeats: 3
targets:
  - &usual
    name: gpt-4o
    provider: openai
    model: gpt-4o-2024-08-06
    temperature: 0.1
    seed: 42
    max_output_tokens: 4096
    requests_per_minute: 20
  - {<<: *usual, name: gemini-2.0-flash, provider: gemini, model: gemini-2.0-flash}
  - {<<: *usual, name: deepseek-v3, provider: deepseek, model: deepseek-chat}
  - {<<: *usual, name: llama-3.1-8b, provider: together, model: meta-llama/Meta-Llama-3.1-8B-Instruct-Turbo}
  - {<<: *usual, name: llama-3.1-70b, provider: together, model: meta-llama/Meta-Llama-3.1-70B-Instruct-Turbo}
  - {<<: *usual, name: qwen-2.5-7b, provider: together, model: Qwen/Qwen2.5-7B-Instruct-Turbo}
  - {<<: *usual, name: qwq-32b, provider: together, model: Qwen/QwQ-32B-Preview}
