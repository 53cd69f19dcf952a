"""Fits, their uncertainties and comparisons, as numbers and codes. `interpret` puts them into words."""
