"""A picture of each finding in its own surroundings, as SVG."""
