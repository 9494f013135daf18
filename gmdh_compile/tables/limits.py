"""The stated limits on tables, and the sizes that keep memory bounded."""

MAX_COLUMNS = 10_000
MAX_CATEGORIES = 50_000
MAX_CLASSES = 1_000
# Sums of squares of larger numbers could overflow.
MAX_MAGNITUDE = 1e100
MAX_ROW_CHARACTERS = 16_000_000
MAX_SHEET_CELLS = 50_000_000
# Files up to this size are read once and remembered. Larger ones are read again on each pass.
MEMORY_BYTES = 64 * 2**20
