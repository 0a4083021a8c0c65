"""A level: named colliders, the rules they are checked by, and what is found."""
