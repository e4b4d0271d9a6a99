"""The spaCy components, one a file, and what they share."""
