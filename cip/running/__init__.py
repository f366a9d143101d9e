"""A run from its input to its checks: identity, resuming, estimates and submission."""
