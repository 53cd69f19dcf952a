"""Who the students are and which files are theirs: the roster, the answers and the import record."""
