"""A user's own model as the judge of claims and answers."""
