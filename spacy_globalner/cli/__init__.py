"""The `globalner` command."""
