"""2D shapes and the questions asked of them. Y points up; positive turns are anticlockwise."""
