"""A learning management system's bulk download in, and the feedback for its upload out."""
