"""Tell a document's prose from what must come through unchanged. docs/documents.md gives the rules."""
