"""Whether a student's own answer follows from their data. claim.py gives the verdict."""
