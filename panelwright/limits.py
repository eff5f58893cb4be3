"""Input past these is refused before any work starts."""

PANELS = 200
CAST = 24
TEXT = 2_000
"""Characters in an idea, a page, a description or a piece of feedback."""
PLAN_BYTES = 500_000
"""A plan, prose, a screenplay or a CSV file."""
PROSE = 300_000
"""Characters, which leaves room to turn each page at the end of a sentence."""
PICTURE_PIXELS = 50_000_000
ASPECT = 3
PICTURE_BYTES = 200_000_000
REFERENCES = 12
"""Pictures of one subject."""
LORA_BYTES = 2_000_000_000
TAKES = 8
ON_STAGE = 4
"""Characters in one panel."""
NESTING = 32
"""Levels in a JSON or YAML file."""
SHOT_SECONDS = 600
SHEET_BYTES = 50_000_000
"""A workbook, with whatever pictures are pasted into it."""
SHEET_XML = 5_000_000
"""Its cells, once unzipped."""
ARCHIVE_BYTES = 50_000_000_000
ARCHIVE_FILES = 100_000
EXPANSION = 50
"""How many times its own size a ZIP file may expand to, past `SHEET_BYTES`."""
STORY_BYTES = 64_000_000
"""One stored revision, once unpacked."""
