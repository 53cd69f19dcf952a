"""The grader's side of a course. `lms` may import `pages`, and both may import `people`."""
