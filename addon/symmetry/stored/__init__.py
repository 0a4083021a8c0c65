"""What a symmetric level remembers, and what has changed since."""
