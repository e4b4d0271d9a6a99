"""The index of unlabelled user documents."""
