"""Writes the light Markdown of `cip.corpus.file_text` for the HTML and DOCX readers."""
