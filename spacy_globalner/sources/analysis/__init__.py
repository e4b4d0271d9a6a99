"""Text analysis: terms, match keys and snippets."""
