"""The copies that we make, and where each came from."""
