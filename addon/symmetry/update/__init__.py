"""Making the copies, and bringing them up to date."""
