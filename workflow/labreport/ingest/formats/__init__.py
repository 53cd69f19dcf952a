"""Stage 1: a file's bytes to sheets of cells, or to arrays."""
