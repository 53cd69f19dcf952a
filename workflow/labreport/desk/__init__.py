"""The grader's desk: a web application over the workflow's own steps and `decisions/`."""
