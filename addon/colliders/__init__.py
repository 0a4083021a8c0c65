"""From the objects of a scene to colliders in 2D or 3D, and keeping their findings current."""
