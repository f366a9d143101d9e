"""Find the pages of a folder that bear on a question, with an index on disk."""
