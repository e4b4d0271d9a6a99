"""Base classes of the components, and their serialization."""
