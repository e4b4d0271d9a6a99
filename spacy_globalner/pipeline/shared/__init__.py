"""State that the encoder shares with downstream components."""
