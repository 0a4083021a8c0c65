"""Where an object and its shape were in the world, as the ledger remembers it."""

from base64 import b64decode, b64encode
from typing import NamedTuple

import numpy as np

from .resting import SAME, placed
from .shapes import ANCHORS

# In scene units, and of the distance from the origin: what a few steps in 32 bits lose.
_SLACK, _ROUNDING = 2e-5, 2e-6


class Sighting(NamedTuple):
    world: np.ndarray
    frame: np.ndarray
    """The origin and axes by which edits are told apart. Ctrl+A and Set Origin leave it be."""
    probes: np.ndarray
    """In the object's own space."""
    shape: str
    """Its shape's digest. Empty for a copy that was reshaped."""
    structure: str
    parent: str

    @property
    def seen(self) -> np.ndarray:
        """The probes, in the world."""
        return placed(self.probes, self.world)

    def lies_in(self, points: np.ndarray) -> bool:
        """Whether its shape is among these points of the world, as after a Join."""
        anchors = self.seen[:ANCHORS]
        return len(anchors) > 0 and count_among(anchors, points) == len(anchors)

    def packed(self) -> str:
        numbers = (self.world[:3].T, self.frame[:3].T, self.probes)
        text = b64encode(np.vstack(numbers).astype("<f4").tobytes()).decode()
        return f"{text} {self.shape} {self.structure} {self.parent}"


def unpacked(text: str) -> Sighting | None:
    """None also for one that is damaged."""
    try:
        numbers, shape, structure, parent = text.split(" ", 3)
        table = np.frombuffer(b64decode(numbers), "<f4").reshape(-1, 3).astype(float)
        world, frame = (np.vstack([table[at : at + 4].T, SAME[3]]) for at in (0, 4))
    except ValueError:
        return None
    return Sighting(world, frame, table[8:], shape, structure, parent)


def slack_for(values: np.ndarray) -> float:
    return _SLACK + _ROUNDING * float(np.abs(values).max(initial=0))


def alike(a: np.ndarray, b: np.ndarray) -> bool:
    """Of points or matrices."""
    return a.shape == b.shape and bool(np.abs(a - b).max(initial=0) <= slack_for(a))


def count_among(anchors: np.ndarray, points: np.ndarray) -> int:
    slack = slack_for(anchors)
    return sum(bool((np.abs(points - anchor).max(1) <= slack).any()) for anchor in anchors)
