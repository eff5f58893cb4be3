"""Input past these is refused before any work starts."""

PANELS = 200
CAST = 24
TEXT = 2_000
"""Characters in an idea, a page, a description or a piece of feedback."""
PLAN_BYTES = 500_000
PICTURE_PIXELS = 50_000_000
ASPECT = 3
PICTURE_BYTES = 200_000_000
REFERENCES = 12
"""Pictures of one subject."""
LORA_BYTES = 2_000_000_000
TAKES = 8
ON_STAGE = 3
"""Characters in one panel."""
