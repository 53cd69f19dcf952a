"""Least squares for every model but the free straight line: the best fit, its doubts and its intervals."""
