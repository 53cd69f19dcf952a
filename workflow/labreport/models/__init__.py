"""Declarations of the curves that can be fitted, and formulas. Choosing one loads no numerical library."""
