"""Sizes far above real use. Past them a row or file is refused before it fills the memory."""

RECORD_CHARS = 5_000_000
QUESTION_CHARS = 100_000
# The scorer reads no more than this of a response, apart from its reasoning.
ANSWER_CHARS = 100_000
ID_CHARS = 1_000
# JSON may spend six characters on one, so a line can be much longer than its record.
LINE_CHARS = 40_000_000
# For what is parsed whole: a PDF, DOCX, HTML page, workbook or single JSON object.
WHOLE_BYTES = 250_000_000
# For a compressed Parquet file or an archive member, which is unpacked to a temporary file.
UNPACKED_BYTES = 4_000_000_000
NESTING = 50
