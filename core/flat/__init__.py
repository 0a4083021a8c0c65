"""2D shapes, their pairs and the broad phase."""
