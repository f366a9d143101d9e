"""The stages, in plain Python. `cip run`, `cip.apply`, `Engine` and the server all run these."""
