"""Stage 3: a grid to tables of named columns."""
