"""Entities, evidence and scores, rendered for a terminal or as HTML."""
