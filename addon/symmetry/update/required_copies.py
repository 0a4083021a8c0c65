"""Which copies each source object needs. What is its own image is not doubled."""

from collections.abc import Iterator, Set
from math import pi, tau

import numpy as np
from bpy.types import Object
from mathutils.kdtree import KDTree

from ....core.maths.axes import similarity_of
from ....core.maths.linalg import cross, determinant, normalized
from ....core.maths.symmetry import Symmetry
from ....core.maths.tolerances import SYMMETRY_TOLERANCE
from ....core.progress import Steps, portion
from ....core.scene.marks import (
    UNREAL_PREFIX,
    is_collision_only,
    marked_shape,
    name_stem,
    unreal_key,
    unreal_mesh_names,
)
from ....core.solid.boxes import box_distance, center_of, size_of
from ....core.symmetry.orbits import Orbit, coincide, open_turns, orbits_of, slack_at
from ...notes import Note
from ...scene.matrices import SceneMatrices
from ...scene.relations import collider_collections
from ...scene.timing import moves_in_time, telling_frames
from ..check.figures import Assembly
from ..check.reading import SURFACE, figures_of
from ..stored.ledger import Requirement
from ..stored.source_changes import SourceChanges, closure

# Half of what Check Symmetry allows by default, so that it never objects to what is not copied.
_TOLERANCE = SYMMETRY_TOLERANCE / 2
# Of its size: how far a collider may be from its own image, and still be the whole object's.
_ROUGHLY = 0.25


class RequiredCopies:
    """Judges anew the sources that have changed, and those whose answer hangs on them."""

    def __init__(self, changes: SourceChanges) -> None:
        self._changes, self._symmetry = changes, changes.recipe.symmetry
        sources = changes.ledger.sources
        self.by_source = {t: sources[t].required for t in changes.members if t in sources}
        self.notes: list[Note] = []
        self._figures: dict[str, Assembly] = {}
        self._idle: dict[str, set[int]] = {}
        """For each source, the turns that take it to itself."""

    def judge(self) -> Steps[None]:
        changes = self._changes
        owners = self._unreal_owners()
        stale = closure(changes.changed, changes.users)
        stale |= {piece for piece, owner in owners.items() if owner in stale}
        self._read(stale)
        yield 0.5
        self._read(self._possible_twins())
        owners = {**self._parent_owners(), **owners}
        self._read({owners[token] for token in self._figures if token in owners})
        # Of twins, the one that has copies keeps them.
        has_copies = {token for token, required in self.by_source.items() if required.turns}
        order = sorted(self._figures, key=lambda t: (t not in has_copies, changes.members[t].name))
        figures = [self._figures[token] for token in order]
        orbits = yield from portion(orbits_of(figures, self._symmetry, _TOLERANCE, True), 0.6, 0.9)
        tokens = {figure: token for token, figure in self._figures.items()}
        for orbit in orbits:
            self._judge_orbit({turn: tokens[f] for turn, f in orbit.items()})
        for token in self._figures.keys() & owners.keys():
            self._judge_collider(token, owners[token])
        self._follow_users()
        self.notes += [note for token in stale for note in self._crossing(token)]

    def _read(self, tokens: Set[str]) -> None:
        members = self._changes.members
        objects = [members[token] for token in tokens if token not in self._figures]
        for obj, parts in figures_of(objects).items() if objects else ():
            token = self._changes.token_of[obj]
            if parts:
                self._figures[token] = figure = Assembly(parts)
                if figure.owner.kind != SURFACE:
                    figure.owner = figure.owner._replace(role=self._name_in_any_part(obj))
            else:  # The edit names it.
                self.by_source[token] = Requirement([*self._symmetry.turns], [], [0.0] * 3)

    def _name_in_any_part(self, obj: Object) -> str:
        """All markers and lamps look alike, so only their names can make two of them twins."""
        names = (
            self._changes.recipe.teams.renamed(obj.name, turn) for turn in self._symmetry.turns
        )
        return min(map(name_stem, (obj.name, *names)))

    def _possible_twins(self) -> set[str]:
        others = [token for token in self.by_source if token not in self._figures]
        tree = KDTree(len(others))
        for index, token in enumerate(others):
            tree.insert(self.by_source[token].center, index)
        tree.balance()
        found = set()
        for figure in self._figures.values() if others else ():
            for matrix in self._symmetry.transforms[1:]:
                box = figure.under(matrix).box
                near = tree.find_range(center_of(box), 4 * slack_at(box, _TOLERANCE))
                found.update(others[index] for _, index, _ in near)
        known = self.by_source
        twins = (known[token].twins for token in {*found, *self._figures} if token in known)
        return found.union(*twins) & self._changes.members.keys()

    def _judge_orbit(self, orbit: dict[int, str]) -> None:
        members, tokens = self._changes.members, list(dict.fromkeys(orbit.values()))
        if len(orbit) > 1 and any(self._may_differ_in_time(members[token]) for token in tokens):
            for token in tokens:
                self._record(token, self._own_orbit(token), [])
            return
        seed, *twins = tokens
        self._record(seed, {turn: self._figures[token] for turn, token in orbit.items()}, twins)
        for twin in twins:
            others = [token for token in tokens if token != twin]
            self.by_source[twin] = Requirement([], others, self._center(twin))
            text = "is the image of another object of the source, so it needs no copy"
            self.notes.append(Note(members[twin].name, text, False, f'"{members[seed].name}"'))

    def _record(self, token: str, orbit: Orbit[Assembly], twins: list[str]) -> None:
        obj, turns = self._changes.members[token], open_turns(orbit, self._symmetry)
        self._idle[token] = {turn for turn, figure in orbit.items() if turn and figure is orbit[0]}
        follows = token in self._changes.users and (
            obj.type in ("ARMATURE", "LATTICE")
            or (len(orbit) > 1 and self._is_needed_parent(token))
        )
        self.by_source[token] = Requirement(turns, twins, self._center(token), follows)

    def _is_needed_parent(self, token: str) -> bool:
        """Of an empty in the middle. One that Ctrl+A has put there keeps the copies that it had."""
        obj = self._changes.members[token]
        if obj.type != "EMPTY" or obj.instance_collection:
            return False
        return any(token in own for own in self._changes.copies.values()) or _distorts_children(obj)

    def _center(self, token: str) -> list[float]:
        return [round(value, 4) for value in center_of(self._figures[token].box)]

    def _may_differ_in_time(self, obj: Object) -> bool:
        """Whether looking like another now says nothing about the other frames."""
        return obj.type in ("ARMATURE", "LATTICE") or moves_in_time(obj)

    def _own_orbit(self, token: str) -> Orbit[Assembly]:
        """With the turns that take it to itself on every telling frame."""
        obj, now = self._changes.members[token], self._figures[token]
        turns, transforms = list(self._symmetry.turns), self._symmetry.transforms
        for frame in (None, *sorted(telling_frames(obj))):
            parts = now.parts if frame is None else figures_of([obj], frame)[obj]
            whole = Assembly(parts or now.parts)
            turns = [t for t in turns if coincide(whole.under(transforms[t]), whole, _TOLERANCE)]
            if not turns:
                break
        return dict.fromkeys((0, *turns), now)

    def _unreal_owners(self) -> dict[str, str]:
        """For each collider that is named for Unreal, the mesh that it belongs to."""
        members, stamps = self._changes.members, self._changes.stamps
        pieces = [token for token in members if UNREAL_PREFIX.match(stamps[token].name)]
        if not pieces:
            return {}
        named = {unreal_key(stamps[token].name): token for token in members}
        owners = {
            piece: [named.get(name.casefold()) for name in unreal_mesh_names(stamps[piece].name)]
            for piece in pieces
        }
        return {piece: next(filter(None, found)) for piece, found in owners.items() if any(found)}

    def _parent_owners(self) -> dict[str, str]:
        """For each collider that hangs under a shown object, that object."""
        members, token_of = self._changes.members, self._changes.token_of
        children = [t for t in self._figures if members[t].parent in token_of]
        marked = collider_collections() if children else set()
        return {
            token: token_of[parent]
            for token in children
            if (parent := (obj := members[token]).parent) and parent.type != "EMPTY"
            if is_collision_only(obj.name)
            or UNREAL_PREFIX.match(obj.name)
            or (obj.hide_render and marked_shape(obj.name))
            or not marked.isdisjoint(self._changes.homes.get(obj, ()))
        }

    def _judge_collider(self, token: str, owner: str) -> None:
        """A rough collider around a symmetric object is seldom quite symmetric itself."""
        figure = self._figures[token]
        required = self.by_source[token]
        transforms = self._symmetry.transforms
        reach = _ROUGHLY * size_of(figure.box)
        idle = {
            turn
            for turn in self._idle.get(owner, ())
            if box_distance(figure.under(transforms[turn]).box, figure.box) <= reach
        }
        turns = [turn for turn in required.turns if self._symmetry.first_alike(turn, idle) == turn]
        if turns != required.turns:
            self.by_source[token] = required._replace(turns=turns)
            text = "is not quite symmetric, and is not doubled because the object it belongs to is"
            self.notes.append(Note(self._changes.members[token].name, text))

    def _follow_users(self) -> None:
        """A rig, for one, is copied wherever something that it moves is."""
        by_source, users = self.by_source, self._changes.users
        for token in [token for token, required in by_source.items() if required.follows_users]:
            below = (by_source[user] for user in closure([token], users) - {token})
            turns = {
                turn for required in below if not required.follows_users for turn in required.turns
            }
            by_source[token] = by_source[token]._replace(turns=sorted(turns))

    def _crossing(self, token: str) -> Iterator[Note]:
        figure = self._figures.get(token)
        turns = self.by_source[token].turns
        symmetry = self._symmetry
        if not (figure and turns and self._changes.members[token].type not in ("LIGHT", "CAMERA")):
            return
        name = self._changes.members[token].name
        planes = [normal for turn, normal in enumerate(symmetry.normals, 1) if turn in turns]
        if any(_crosses(figure, normal, symmetry) for normal in planes):
            yield Note(name, "crosses the plane without being symmetric, so its copy overlaps it")
        elif not symmetry.normals and _surrounds_axis(figure, symmetry):
            yield Note(name, "stands on the axis without being symmetric, so its copies overlap it")


def _distorts_children(obj: Object) -> bool:
    """Whether a child's image would be sheared or mirrored under it, or would drift away."""
    world = SceneMatrices([obj]).world(obj)
    return determinant(world) <= 0 or not similarity_of(world) or moves_in_time(obj)


def _crosses(figure: Assembly, normal: tuple[float, ...], symmetry: Symmetry) -> bool:
    offset = [a - b for a, b in zip(center_of(figure.box), symmetry.point, strict=True)]
    if abs(np.dot(offset, normal)) > size_of(figure.box) / 2:
        return False
    heights = [(part.points() - symmetry.point) @ normal for part in figure.parts]
    slack = slack_at(figure.box, 2 * _TOLERANCE)
    return min(h.min() for h in heights) < -slack and max(h.max() for h in heights) > slack


def _surrounds_axis(figure: Assembly, symmetry: Symmetry) -> bool:
    axis = symmetry.axis
    offset = [a - b for a, b in zip(center_of(figure.box), symmetry.point, strict=True)]
    if np.linalg.norm(cross(offset, axis)) > size_of(figure.box) / 2:
        return False
    across = normalized(cross(axis, (1, 0, 0) if abs(axis[0]) < 0.9 else (0, 1, 0)))
    points = np.concatenate([part.points() for part in figure.parts]) - symmetry.point
    x, y = points @ across, points @ cross(axis, across)
    angles = np.sort(np.arctan2(y, x)[np.hypot(x, y) > slack_at(figure.box, _TOLERANCE)])
    return len(angles) > 2 and np.diff(angles, append=angles[0] + tau).max() < pi - 1e-3
