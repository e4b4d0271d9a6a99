"""Grouping the mentions of many documents into one row for each real thing."""
