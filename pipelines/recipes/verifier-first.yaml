# The first of the shipped verifier's three rounds. See cip/adapters/verifier/README.md.
most_claims: 600
most_claims_of: {qa: 900, summary: 900}
most_calibration_claims: 100
supported_ratio: 1.3
