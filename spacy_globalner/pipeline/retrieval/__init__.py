"""Query building and deduplication of references."""
