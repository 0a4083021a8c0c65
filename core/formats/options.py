"""What the readers of all formats are given."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..errors import ParseError
from ..scene.collider import Collider

_MAX_STEPS, _MAX_LISTED = 32, 12


class NotALevelError(ParseError):
    """A sound file that is about something else. A search of a folder passes over it."""


class NoSuchLayerError(NotALevelError):
    """A level that has none of the layers that were asked for."""


class ReadOptions(NamedTuple):
    layers: tuple[str, ...] = ()
    """Patterns for the layers that collide. With none, all do."""
    plain_tiles: bool = True
    """Whether, on layers chosen so, a Tiled tile with no collision shapes counts whole."""
    space: str = ""
    """Of a source in 3D: FLAT or SOLID. With none, `guess_layout` chooses."""
    plane: str = ""
    """Likewise: XY, XZ or YZ, in Blender's axes."""
    colliders: str = "MARKED"
    """Or ALL or PHYSICS."""
    finds_solid_layers: bool = False
    """Whether, with no `layers`, plain tiles count where their layer or they say that they do."""

    def chooses(self, layer: str) -> bool:
        """A pattern may name the layer's whole path, the layer alone, or a group that holds it."""
        if not self.layers:
            return True
        steps = layer.casefold().split("/", _MAX_STEPS)
        ends = range(1, len(steps) + 1)
        names = ["/".join(steps[start:end]) for end in ends for start in range(end)]
        patterns = map(str.casefold, self.layers)
        return any(name == p or fnmatchcase(name, p) for p in patterns for name in names)

    def chosen(self, colliders: Sequence[Collider]) -> Sequence[Collider]:
        if not self.layers:
            return colliders
        layers = {name: self.chooses(name) for name in {collider.layer for collider in colliders}}
        self.require_a_match(layers)
        return [collider for collider in colliders if layers[collider.layer]]

    def require_a_match(self, chosen: Mapping[str, bool]) -> None:
        if self.layers and not any(chosen.values()):
            names = [f'"{name}"' for name in sorted(chosen) if name]
            known = ", ".join(names[:_MAX_LISTED]) + " and more" * (len(names) > _MAX_LISTED)
            patterns = " or ".join(f'"{pattern}"' for pattern in self.layers)
            raise NoSuchLayerError(f"no layer is called {patterns}; it has {known or 'none'}")
