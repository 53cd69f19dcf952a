"""Stage 4: a table to its experiment and that experiment's variables."""
