"""Sources of references and linking candidates. They know only text, not spaCy."""
