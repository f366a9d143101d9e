# The second of the shipped verifier's three rounds. It goes on from the first.
start_from: first
learning_rate: 0.0004
most_claims: 1600
most_claims_of: {qa: 800, summary: 800, begin: 200, factcg: 400}
most_calibration_claims: 500
supported_ratio: 1.2
pairs_of_each_kind: 40
most_questions: 200
seed: 43
