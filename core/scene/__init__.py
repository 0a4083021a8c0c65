"""The read-only tree that every reader fills."""
