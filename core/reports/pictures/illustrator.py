"""The picture of a finding, for a level of either kind."""

from functools import cached_property

from ...scene.findings import Finding
from ...scene.scene import Scene
from .canvas import picture_of
from .flat import FlatArtist
from .solid import SolidArtist


class Illustrator:
    """It sorts its scene's shapes once, for all of its pictures."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    @cached_property
    def _artist(self) -> FlatArtist | SolidArtist:
        return SolidArtist(self._scene) if self._scene.is_solid else FlatArtist(self._scene)

    def picture(self, finding: Finding) -> str:
        """A whole SVG file; or nothing, for a finding that has no place."""
        panels = self._artist.panels(finding)
        return picture_of(panels, finding.message) if panels else ""
