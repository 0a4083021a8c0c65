"""From the objects of a scene to 2D colliders, and keeping their findings current."""
