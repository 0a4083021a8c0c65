"""A scene's settings as the rules of a check."""

from typing import Any, NamedTuple

from bpy.types import Scene

from ....core.flat.queries import checked_tolerance
from ....core.maths.tolerances import FLOAT32_ALLOWANCE
from ....core.scene.physics import Physics
from ....core.scene.settings import Settings, name_pairs
from ...access import scene_settings
from ...settings.layers import layer_names
from ...settings.scenes import RULE_OPTIONS
from ...units import as_typed
from ..accepted import accepted_findings, labels_of
from .bodies import physics_by_layer
from .models import Axes

OPTION_KEYS = ("space", "plane", "colliders", "tolerance", "gap_width", "step_height")
_RULE_KEYS = [option.key for option in RULE_OPTIONS]


class Options(NamedTuple):
    """All that a check depends on, besides the objects."""

    space: str
    plane: str
    """Either may be AUTO, until a `SceneLevel` has looked at the objects."""
    colliders: str
    rules: Settings
    layers: dict[int, str]
    bodies_by_parent: bool
    layer_physics: dict[int, Physics]
    as_game: bool = False
    """For Check Level: a prop is one body with its colliders."""
    drops_helpers: bool = False
    """For that, and for exports: cutters and unused kit have no colliders."""

    @property
    def axes(self) -> Axes:
        first, second = map("XYZ".index, self.plane)
        return first, second, 3 - first - second


def options_of(scene: Scene, **overrides: Any) -> Options:
    """`overrides` may replace any of `OPTION_KEYS`."""
    settings = scene_settings(scene)
    names, is_set = layer_names(settings), settings.is_property_set
    allowed = (
        (names[layer.number], name)
        for layer in settings.layers
        for number, name in names.items()
        if number <= layer.number and layer.may_overlap[number]
    )
    gap_width = settings.gap_width if settings.find_gaps else 0.0
    step_height = settings.step_height if settings.find_steps else 0.0
    as_engine = settings.ignore_as_engine
    accepted = [pair for pair in settings.accepted if pair.first and pair.second]
    colliders = overrides.get("colliders", settings.colliders)
    rules = Settings(
        checked_tolerance(as_typed(overrides.get("tolerance", settings.tolerance))),
        FLOAT32_ALLOWANCE,
        as_typed(overrides.get("gap_width", gap_width)),
        # With PHYSICS, the parts of a body are the shapes of a compound.
        settings.ignore_same_body or as_engine or colliders == "PHYSICS",
        settings.ignore_apart,
        name_pairs(allowed),
        name_pairs((p.first.name, p.second.name) for p in accepted if not p.by_part),
        name_pairs(labels_of(p) for p in accepted if p.by_part),
        step_height=as_typed(overrides.get("step_height", step_height)),
        ignore_areas=as_engine,
        ignore_masked=as_engine,
        accepted_findings=accepted_findings(scene),
        options={key: as_typed(getattr(settings, key)) for key in _RULE_KEYS if is_set(key)},
    )
    return Options(
        overrides.get("space", settings.space),
        overrides.get("plane", settings.plane),
        colliders,
        rules,
        names,
        settings.ignore_same_body,
        physics_by_layer(settings),
    )
