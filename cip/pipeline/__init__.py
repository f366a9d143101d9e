"""The Ray wiring: where the stages of `cip.stages` run, and how records flow between them."""
