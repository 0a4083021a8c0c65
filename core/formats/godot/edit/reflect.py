"""Reflect: the mirror goes into shapes and onto what is only drawn, and physics keeps none."""

from collections.abc import Iterator, Sequence

from ....edit.notes import Note
from ....edit.plan import Step, carried_below, needs_flip, step_of
from ....errors import SpiritLevelError
from ....maths.linalg import (
    FLIP_X,
    IDENTITY,
    Matrix,
    chain,
    determinant,
    linear_part,
    transform_point,
    translation_matrix,
)
from ....maths.reflection import householder
from ..classes import VIEWPORTS, Space
from ..walk import Placed
from .contents import Content, Kind, baked_content, flip_of, kind_of
from .copies import with_copies
from .draft import OUT_OF_REACH, Draft, Edit, Result
from .keys import mirrored_keys
from .outsiders import reshaped_elsewhere
from .patch import lineage
from .properties import Setting, is_control, placing
from .repair import carriers
from .shapes import UnfitError
from .tracks import Track, wishes_for
from .values import vector

_OFF_THE_LEVEL = (*VIEWPORTS, "CanvasLayer", "ParallaxBackground")
_TEXT = ("Label", "RichTextLabel", "Button", "LineEdit")
_POLAR = ("linear_velocity", "constant_linear_velocity", "constant_force", "velocity")
_AXIAL = ("angular_velocity", "constant_angular_velocity", "constant_torque")


def reflect_scene(
    draft: Draft,
    normal: Sequence[float],
    point: Sequence[float] = (0, 0, 0),
    *,
    patterns: Sequence[str] | None = None,
    handedness: str = "bake",
    duplicate: bool = False,
) -> Result:
    """The plane is in the scene's own axes. `handedness` is "bake", "pose" or "scale"."""
    draft.require_godot_4()
    space = _space_of(draft)
    if space is Space.FLAT and normal[2]:
        raise SpiritLevelError("the scene is in 2D, so the last number of --normal must be 0")
    tops, notes = _tops(draft, patterns, space, duplicate), []
    if duplicate:
        draft, tops, notes = with_copies(draft, tops, normal, is_whole=not patterns)
    plan = _Plan(draft, tops, space, householder(normal, point), handedness)
    notes += plan.notes
    if not duplicate:
        notes += reshaped_elsewhere(draft, plan.edits)
    return Result(draft.edited(plan.edits, plan.worlds), plan.count, notes)


def _space_of(draft: Draft) -> Space:
    if draft.root.space is not Space.NONE and not is_control(draft.root):
        return draft.root.space
    return Space.SOLID if any(node.space is Space.SOLID for node in draft.nodes) else Space.FLAT


def _members(top: Placed, space: Space) -> Iterator[Placed]:
    """What has a place in the level. Menus and other worlds have none."""
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if node.space is space and node.fields.type != "Parallax2D":
            yield node
        if node is top or node.fields.type not in _OFF_THE_LEVEL:
            waiting += reversed(node.children.values())


def _tops(
    draft: Draft, patterns: Sequence[str] | None, space: Space, duplicate: bool
) -> list[Placed]:
    """The root stays, as an instance replaces its transform, unless it is drawn itself."""
    root, asked = draft.root, set(draft.matching(patterns) if patterns else [draft.root])
    if root not in asked:
        return [n for n in draft.nodes if n in asked and asked.isdisjoint(lineage(n.parent))]
    is_bare = (
        kind_of(root) in (Kind.GROUP, Kind.BODY) or root.space is not space or is_control(root)
    )
    if not is_bare and not duplicate:
        return [root]
    children = (it for it in root.children.values() if it.fields.type not in _OFF_THE_LEVEL)
    tops = [child for child in children if duplicate or any(_members(child, space))]
    return tops if is_bare else [root, *tops]


class _Plan:
    def __init__(
        self, draft: Draft, tops: Sequence[Placed], space: Space, mirror: Matrix, handedness: str
    ) -> None:
        self._draft, self._mirror, self._handedness = draft, mirror, handedness
        self.edits: dict[Placed, Edit] = {}
        self.notes: list[Note] = []
        self.worlds: dict[Placed, Matrix] = {}
        self._steps: dict[Placed, Step] = {}
        """Of the nodes whose content is the image, so that their children can follow."""
        self._rigid: set[Placed | None] = set()
        """Those that move with all below them as they are."""
        self._keys: dict[Track, tuple[str, str]] = {}
        members = dict.fromkeys(node for top in tops for node in _members(top, space))
        handed = [node for node in members if _is_handed(node)]
        self._handed = {above for node in handed for above in (node, *carriers(node))}
        physics = (node for node in handed if kind_of(node).is_physics)
        self._over_physics = {above for node in physics for above in carriers(node)}
        self.count = 0
        for node in draft.nodes:
            parent = None if node.is_top_level else node.parent
            is_carried = parent in self._rigid and (node.is_inherited or handedness != "pose")
            if node in members and not is_carried:
                self._add(node, parent)
            elif parent and parent in self.worlds:
                self.worlds[node] = chain(self.worlds[parent], node.local)
                self._rigid.add(node)
        for player, wishes in wishes_for(self._keys).items():
            self.edits[player] = Edit({}, wishes)

    def _add(self, node: Placed, parent: Placed | None) -> None:
        if parent is None:
            carried = self._mirror
        elif parent in self._steps:
            carried = self._steps[parent].handed_down
        elif abs(determinant(parent.world)) < 1e-30:
            self._leave(node, parent, "its parent has a scale of zero")
            return
        else:
            carried = carried_below(self._mirror, parent.world, self.worlds.get(parent))
        change, content, is_image = self._change(node)
        step = step_of(carried, change)
        settings = placing(node, step.applied_to(node.local)) if step.moves else {}
        if settings is None:
            self._leave(node, parent, "a control cannot be skewed")
            return
        self.edits[node] = Edit(
            {**settings, **content.settings, **self._motion(node)}, content.wishes
        )
        self.worlds[node] = chain(self._mirror, node.world, change)
        self.count += not node.is_inherited
        if is_image:
            self._steps[node] = step
        else:
            self._rigid.add(node)
        self._mirror_tracks(node, step, any(content))
        if node.node.unread and determinant(self.worlds[node]) < 0:
            text = "could not be read, so any body in it is now under a negative scale"
            self.notes.append(Note(node.path, text))

    def _leave(self, node: Placed, parent: Placed | None, reason: str) -> None:
        self.notes.append(Note(node.path, f"was not reflected, because {reason}"))
        self.worlds[node] = (
            chain(self.worlds.get(parent, parent.world), node.local) if parent else node.world
        )
        self._rigid.add(node)

    def _change(self, node: Placed) -> tuple[Matrix, Content, bool]:
        """D, what goes into its content, and whether that is then the mirror image."""
        nothing = Content({})
        if self._handedness == "scale" or not needs_flip(determinant(node.world) < 0, self._mirror):
            return IDENTITY, nothing, True
        if is_control(node) and node not in self._over_physics:
            if self._handedness == "pose" or any(it.fields.type in _TEXT for it in node.family()):
                width = node.fields.number("offset_right") - node.fields.number("offset_left")
                return chain(translation_matrix((width, 0, 0)), FLIP_X), nothing, False
        elif self._handedness == "pose":
            return FLIP_X, nothing, False
        kind = kind_of(node)
        if node not in self._handed or (kind is Kind.DRAWN and node not in self._over_physics):
            return IDENTITY, nothing, True
        try:
            if any(map(self._draft.is_out_of_reach, (node, *node.children.values()))):
                raise UnfitError(OUT_OF_REACH)
            return (flip := flip_of(node)), baked_content(node, flip), True
        except UnfitError as reason:
            if kind.is_physics:
                text = f"is mirrored by a negative scale, because {reason}"
                self.notes.append(Note(node.path, text))
            return IDENTITY, nothing, True

    def _motion(self, node: Placed) -> dict[str, Setting]:
        """A body's speeds and forces are in the world's axes."""
        if kind_of(node) is not Kind.BODY:
            return {}
        fields, turn, settings = node.fields, linear_part(self._mirror), {}
        for key in filter(fields.value, (*_POLAR, *_AXIAL, "gravity_direction")):
            if key in _AXIAL and node.space is Space.FLAT:
                settings[key] = Setting(-float(fields.number(key)))
            elif key != "gravity_direction" or not fields.flag("gravity_point"):
                numbers, sign = fields.numbers(key), -1 if key in _AXIAL else 1
                image = transform_point(turn, [*numbers, 0.0, 0.0])[: len(numbers)]
                settings[key] = Setting(vector([sign * number for number in image]))
        return settings

    def _mirror_tracks(self, node: Placed, step: Step, has_new_content: bool) -> None:
        tracks, reasons = self._draft.tracks.get(node, ()), set()
        for track in tracks:
            if track.is_placing and step.moves:
                try:
                    keys = mirrored_keys(track, node, step, self._mirror)
                except UnfitError as reason:
                    reasons.add(str(reason))
                else:
                    if keys:
                        self._keys[track] = "keys", keys
            elif has_new_content and track.property_path[0] in ("shape", "polygon"):
                reasons.add("its shape is animated")
        if node.is_keyed and step.moves and not any(track.is_placing for track in tracks):
            reasons.add("a path, a bone, a model's animation or another node moves it")
        text = "is the mirror image only until it starts to move, because {}"
        self.notes += [Note(node.path, text.format(reason)) for reason in reasons]


def _is_handed(node: Placed) -> bool:
    """Whether a negative scale would harm it. An empty node of the level's own is a marker."""
    kind = kind_of(node)
    if kind is Kind.GROUP:
        return not node.children and not node.is_inherited
    return kind is not Kind.DRAWN or node.fields.type in _TEXT
