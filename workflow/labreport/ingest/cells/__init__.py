"""Stage 2: a sheet to a grid of values."""
