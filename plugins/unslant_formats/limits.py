"""Limits far above real use, past which a file is refused before it can exhaust memory or time."""

from unslant import UnslantError

RECORD = 16_000_000  # characters in a line, or in one object of a JSON array
DOCUMENT = 32_000_000  # characters in the lines of one CoNLL document
DOCUMENT_LINES = 1_000_000
MENTIONS = 500_000  # in one CoNLL document
ROW = 20_000  # characters in the line of one CoNLL word
TEXT = 3_000_000  # characters in a document's running text
SENTENCE = 1_000_000  # characters in a pair's running text, or in a Python literal
EXPANSION = 500  # of a gzip file, once it has given RECORD characters
EXPANDS = f"it unpacks to over {EXPANSION} times its size"
NESTING = 100
FIELDS = 200  # of a JSON object: each pair of a sentence gets a copy
ENTITIES = 200  # in a sentence: its pairs grow with the square
RELATIONS = ENTITIES**2
ROW_LINES = 1_000  # lines that one row of a table may run over
UNPACKED = 256_000_000  # bytes of a workbook; a Parquet file may pass this by EXPANSION times its size
PARQUET_ROWS = 10_000_000
WORKBOOK_CELLS = 5_000_000
WORKBOOK_MEMORY = 1 << 30  # bytes, of the process that opens one


def checked(text: str, limit: int) -> str:
    if len(text) > limit:
        raise UnslantError(f"the text is longer than {limit:,} characters")
    return text
