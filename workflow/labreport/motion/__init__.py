"""Finding the motion in a sensor's track: its pieces, and which of them is the answer."""
