"""Fine-tuning a trained pipeline, with rehearsal of its labels."""
