"""The instructor's pages, which set every dataset beside the others."""
