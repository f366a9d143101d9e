# The last of the shipped verifier's three rounds: a second pass over the sets that people labelled.
start_from: second
learning_rate: 0.0003
most_claims: 1600
most_claims_of: {qa: 800, summary: 800, begin: 100, factcg: 200}
most_calibration_claims: 400
# Long responses have many claims each, so it takes more to fit the probability of a whole one.
most_calibration_claims_of: {qa: 1500, summary: 1500, summedits: 900}
supported_ratio: 1.2
pairs_of_each_kind: 40
most_questions: 150
seed: 44
