"""What one request may ask of the service. `panelwright.limits` bounds the stories themselves."""

BODY_BYTES = 1_000_000
UPLOAD_BYTES = 32_000_000
UPLOADS_BYTES = 2_000_000_000
"""Of all the uploads that are waiting to be used."""
UPLOAD_SECONDS = 3600
STREAMS = 200
EXPORTS = 2
"""At once."""
INBOX = 50
"""Pieces of feedback that one story has yet to read."""
PAGE = 1000
"""Projects or transcript entries in one answer."""
