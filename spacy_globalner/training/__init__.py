"""Labelled corpora, training references, batching and fine-tuning."""
