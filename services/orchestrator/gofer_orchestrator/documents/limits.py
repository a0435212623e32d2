"""How much a document may ask of the machine and of the model."""

FILE_BYTES = 500 * 1024**2
EXPANDED_BYTES = 1024**3  # of a ZIP, which a workbook or DOCX is too
ARCHIVE_FILES = 1000
PAGES = 10_000
SCANNED_PAGES = 500
PIXELS = 150_000_000
FORM_FIELDS = 2000
MODEL_CHARS = 5_000_000
MEMORY_BYTES = 4 * 1024**3
TIME_S = 300
