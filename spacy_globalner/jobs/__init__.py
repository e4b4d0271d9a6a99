"""Resumable tagging of a stream of records, in one process or on a cluster."""
