"""A scene's settings as the rules of a check, and the pairs that the user has accepted."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from bpy.types import Object, Scene

from ...core.collision.queries import checked_tolerance
from ...core.level.check import Rules, name_pairs
from ...core.tolerances import FLOAT32_ALLOWANCE
from ..access import has_settings, scene_settings
from ..settings import layer_names
from ..write.journal import Journal


class Options(NamedTuple):
    """All that a check depends on, besides the objects."""

    space: str
    plane: str
    colliders: str
    rules: Rules
    layers: dict[int, str]

    @property
    def axes(self) -> tuple[int, int, int]:
        """The world axes that are the plane's first and second, and its normal."""
        first, second = map("XYZ".index, self.plane)
        return first, second, 3 - first - second


def options_of(scene: Scene, **overrides: Any) -> Options:
    """`overrides` may replace the space, plane, colliders, the tolerance or the gap width."""
    settings = scene_settings(scene)
    names = layer_names(settings)
    allowed = (
        (names[layer.number], name)
        for layer in settings.layers
        for number, name in names.items()
        if number <= layer.number and layer.may_overlap[number]
    )
    gap_width = settings.gap_width if settings.find_gaps else 0.0
    rules = Rules(
        checked_tolerance(_as_typed(overrides.get("tolerance", settings.tolerance))),
        FLOAT32_ALLOWANCE,
        _as_typed(overrides.get("gap_width", gap_width)),
        settings.ignore_same_body,
        settings.ignore_apart,
        name_pairs(allowed),
        name_pairs(
            (p.first.name, p.second.name) for p in settings.accepted if p.first and p.second
        ),
    )
    return Options(
        overrides.get("space", settings.space),
        overrides.get("plane", settings.plane),
        overrides.get("colliders", settings.colliders),
        rules,
        names,
    )


def _as_typed(value: float) -> float:
    """0.0001 comes back from a 32-bit property as 0.0000999999975."""
    return float(f"{value:.7g}")


def accept(scene: Scene, first: Object, second: Object) -> None:
    """Pairs point at their objects, so they survive renaming."""
    accepted = scene_settings(scene).accepted
    if all({pair.first, pair.second} != {first, second} for pair in accepted):
        pair = accepted.add()
        pair.first, pair.second = first, second


def forget_deleted(scene: Scene) -> None:
    """An accepted pair would otherwise keep a deleted object in the file, and its name taken."""
    accepted = scene_settings(scene).accepted
    present = set(scene.objects) if accepted else set()
    for index in reversed(range(len(accepted))):
        if not {accepted[index].first, accepted[index].second} <= present:
            accepted.remove(index)


def accept_among_copies(journal: Journal, scene: Scene, copies: Mapping[Object, Object]) -> None:
    accepted = scene_settings(scene).accepted if has_settings(scene) else ()
    for first, second in [(pair.first, pair.second) for pair in accepted]:
        if first in copies and second in copies:
            accept(scene, copies[first], copies[second])
            journal.on_failure(partial(scene_settings(scene).accepted.remove, len(accepted) - 1))
