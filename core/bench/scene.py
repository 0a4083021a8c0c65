"""What a check of one level costs, and what that means for Live."""

from typing import NamedTuple

# Seconds. A slower update is seen as lag while an object is dragged.
FRAME = 1 / 30


class ObjectCost(NamedTuple):
    name: str
    seconds: float
    """In a check: making its colliders, and half of each test that they are in."""
    move_seconds: float
    """For Live to check it again."""


class SceneCost(NamedTuple):
    colliders: int
    seconds: float
    costliest: list[ObjectCost]
    move_seconds: float
    """For Live to check an object of median cost again."""
