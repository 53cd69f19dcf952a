"""From a file's points to a student's mark, and on into the gradebook."""
