"""An imported level's layers and rules, as settings of the scene."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import combinations, product
from typing import Any

from bpy.types import Object

from ...core.scene.layout import Layout
from ...core.scene.physics import Physics
from ...core.scene.scene import Scene
from ...core.scene.settings import Settings
from ...core.wording import printable
from ..access import current_scene, scene_settings
from ..scene.colliders.marks import Marks
from ..settings.layers import MAX_LAYERS, layer_names
from ..write.journal import Journal


def set_bits(settings: Any, physics: Physics) -> None:
    """Of a new object or layer."""
    settings.own_bits = True
    settings.layer_bits = [bool(physics.layer_bits >> bit & 1) for bit in range(32)]
    settings.mask_bits = [bool(physics.mask_bits >> bit & 1) for bit in range(32)]


def add_layers(journal: Journal, level: Scene) -> dict[str, int]:
    """The number of each layer that the scene has, or has room for."""
    settings = scene_settings()
    known = {name: number for number, name in layer_names(settings).items()} | {"": 0}
    free = sorted(set(range(MAX_LAYERS)) - set(known.values()))
    uses: dict[str, Counter[Physics]] = {}
    for collider in level.colliders:
        uses.setdefault(collider.layer, Counter())[collider.physics] += 1
    numbers = {name: known[printable(name)] for name in uses if printable(name) in known}
    added = dict(zip((name for name in uses if name not in numbers), free, strict=False))
    numbers |= added
    for name, number in added.items():
        layer = _add(journal, settings.layers)
        layer.name, layer.number = printable(name), number
        set_bits(layer, uses[name].most_common(1)[0][0])
    for pair in level.settings.allowed_layers:
        if added.keys() & pair and numbers.keys() >= set(pair):
            low, high = sorted(numbers[name] for name in pair)
            journal.on_failure(partial(_let_overlap, low, high, False))
            _let_overlap(low, high, True)
    return numbers


def _let_overlap(low: int, high: int, may: bool) -> None:
    next(layer for layer in scene_settings().layers if layer.number == high).may_overlap[low] = may


def adopt_rules(journal: Journal, rules: Settings, layout: Layout, scale: float | None) -> None:
    """Before the objects arrive. Colliders that are here already must keep their findings."""
    settings, marks = scene_settings(), Marks()
    # This rule touches only objects that are set to be bodies, or have collision layers.
    chosen: dict[str, Any] = {"ignore_as_engine": rules.ignore_areas or rules.ignore_masked}
    unless_set: dict[str, Any] = {"pixel_scale": scale}
    if not any(map(marks.shape_of, current_scene().objects)):
        chosen |= {"space": layout.space, "plane": layout.plane, "pixel_scale": scale}
        unless_set |= {
            "ignore_same_body": rules.ignore_same_body and not chosen["ignore_as_engine"],
            "ignore_apart": rules.ignore_apart,
            "find_gaps": bool(rules.gap_width),
            "gap_width": rules.gap_width,
            "find_steps": bool(rules.step_height),
            "step_height": rules.step_height,
        }
        if not settings.is_property_set("tolerance"):
            _set(journal, "tolerance", rules.tolerance)
    chosen |= {key: v for key, v in unless_set.items() if not settings.is_property_set(key)}
    for key, value in chosen.items():
        if value:
            _set(journal, key, value)


def accept_pairs(journal: Journal, level: Scene, objects: Sequence[Object]) -> None:
    """`objects` has one for each of the level's colliders."""
    rules, held = level.settings, {}
    # Bodies that a joint holds pass through each other, and Blender's objects have no such joints.
    for collider, obj in zip(level.colliders, objects, strict=True):
        for joint in collider.physics.joints:
            held.setdefault(joint, []).append((collider.body, obj))
    for members in held.values():
        for (first_body, first), (second_body, second) in combinations(members, 2):
            if first_body != second_body:
                pair = _add(journal, scene_settings().accepted)
                pair.first, pair.second = first, second
    for pairs, key in ((rules.accepted, "name"), (rules.accepted_parts, "label")):
        if not pairs:
            continue
        called: dict[str, list[Object]] = {}
        for collider, obj in zip(level.colliders, objects, strict=True):
            called.setdefault(getattr(collider, key), []).append(obj)
        for first, second in sorted(pairs):
            for a, b in product(called.get(first, ()), called.get(second, ())):
                if a != b:
                    pair = _add(journal, scene_settings().accepted)
                    pair.first, pair.second = a, b


def _set(journal: Journal, key: str, value: Any) -> None:
    settings = scene_settings()
    if not settings.is_property_set(key):
        journal.on_failure(partial(settings.property_unset, key))
    journal.set(settings, key, value)


def _add(journal: Journal, items: Any) -> Any:
    item = items.add()
    journal.on_failure(partial(items.remove, len(items) - 1))
    return item
