"""On-disk indexes, and the directory format that they share."""
