"""The study's figures, drawn from per-trial results."""
