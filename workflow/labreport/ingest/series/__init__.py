"""Stage 5: matched tables to a Dataset."""
