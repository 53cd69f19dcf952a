"""An archive with no student in it: a new course, built from what is allowed in."""
