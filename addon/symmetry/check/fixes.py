"""Mending an asymmetry: either side follows the other, a whole prop at a time."""

from collections.abc import Iterable
from functools import cached_property
from itertools import product

import numpy as np
from bpy.types import Object

from ....core.errors import GeometryError, SpiritLevelError
from ....core.maths.linalg import (
    Matrix,
    chain,
    determinant,
    diagonal,
    inverse,
    matrices_close,
    translation_matrix,
)
from ....core.solid.boxes import center_of
from ....core.symmetry.asymmetry import COLLISION, FACING, LIGHT, SHAPE
from ....core.symmetry.differences import difference
from ....core.symmetry.near_search import middle_of, offset_between
from ....core.symmetry.orbits import FigureIndex, coincide
from ...access import current_layer, current_scene
from ...notes import LINKED, Note
from ...scene.matrices import SceneMatrices, parent_inverse
from ...scene.props import Props
from ...scene.relations import is_linked, parents_first
from ...write.journal import Journal
from ..stored.recipe import Recipe
from ..stored.sources import taking_part
from ..update.expected_copies import dress
from ..update.naming import name_like_sources
from .edits import copy_collision, copy_light, image_of, place, require_free, reshape
from .figures import ArrayPlaced, Assembly
from .reading import figures_of, only_steers
from .run import forward_axis

_SIGNS = list(product((1.0, -1.0), repeat=3))
_WHY_NOT = {
    COLLISION: "its collection, its rigid body or its mesh's name decides how it collides",
    LIGHT: "keys or drivers decide its light",
}
_HELD = "its constraints, its parent or a modifier's target would keep it asymmetric"


class Mender:
    def __init__(self, recipe: Recipe, tolerance: float) -> None:
        self._recipe, self._tolerance, self._forward = recipe, tolerance, forward_axis()
        self._props = Props(current_scene().objects)

    def follow(
        self, journal: Journal, obj: Object, leader: Object, turn: Matrix, kind: str
    ) -> None:
        """It becomes the leader's image, in what a finding of this kind is about."""
        if kind in (LIGHT, COLLISION) and not obj.instance_collection:
            if is_linked(obj):
                raise SpiritLevelError(f'"{obj.name}" cannot be changed, because {LINKED}')
            (copy_light if kind == LIGHT else copy_collision)(journal, obj, leader)
        else:
            self._follow_with_prop(journal, obj, leader, turn, kind)
        current_layer().update()
        if (left := self._verdict(self._whole(obj), self._whole(leader), turn)) in (
            SHAPE,
            FACING,
            kind,
        ):
            raise SpiritLevelError(f'"{obj.name}" was left as it is: {_WHY_NOT.get(left, _HELD)}')

    def center(self, journal: Journal, obj: Object, turn: int) -> None:
        symmetry, start = self._recipe.symmetry, center_of(self._whole(obj).box)
        step = translation_matrix(np.subtract(middle_of(start, symmetry, turn), start).tolist())
        transform = symmetry.transforms[turn]

        def is_central(piece: Object) -> bool:
            whole = self._whole(piece)
            return coincide(whole.under(transform), whole, self._tolerance)

        # Colliders that stayed in the middle when their mesh left it stay there.
        staying = _worlds(piece for piece in self._pieces(obj) if is_central(piece))
        self._move(journal, obj, step)
        for piece in parents_first(staying):
            _put(journal, piece, staying[piece])
        if not is_central(obj):
            raise SpiritLevelError(f'"{obj.name}" was left as it is: {_HELD}')

    def add_images(self, journal: Journal, obj: Object, turns: Iterable[int]) -> list[Note]:
        """They are the user's own, beside the object in its collections."""
        recipe, notes = self._recipe, []
        for turn in turns:
            transform = recipe.symmetry.transforms[turn]
            pieces = self._pieces(obj)
            objects = [obj, *(p for p in pieces if not self._counterpart(p, transform))]
            if pieces and (head := self._props.head(obj)) != obj:
                objects.insert(0, head)
            result = image_of(journal, objects, transform, recipe, apart=False)
            for image in result.images.values():
                dress(journal, image, recipe.teams, turn, result.images)
            name_like_sources(journal, result.images, recipe.teams, turn)
            current_layer().update()
            if obj.parent and obj.parent not in result.images:
                self._hang_on_own_side(journal, result.images[obj], obj.parent, transform)
            names = {source.name: image.name for source, image in result.images.items()}
            notes += [note._replace(name=names.get(note.name, note.name)) for note in result.notes]
        return notes

    def delete(self, journal: Journal, obj: Object) -> None:
        """With its colliders. Its other children stay where they are."""
        doomed = self._props.members(obj) if self._pieces(obj) else [obj]
        for member in filter(is_linked, doomed):
            raise SpiritLevelError(f'"{member.name}" cannot be deleted, because {LINKED}')
        children = (child for member in doomed for child in member.children if child not in doomed)
        for child, world in _worlds(children).items():
            journal.set(child, "parent", None)
            _put(journal, child, world, always=True)
        journal.discard(doomed)

    def _pieces(self, obj: Object) -> list[Object]:
        """The colliders of the prop that it is the mesh of."""
        members = self._props.members(obj)
        if members[0] != obj and only_steers(members[0], {member.parent for member in members}):
            members = members[1:]
        return members[1:] if members[0] == obj else []

    def _move(self, journal: Journal, obj: Object, change: Matrix) -> None:
        roots = self._props.roots(obj) if self._pieces(obj) else [obj]
        for root, world in _worlds(roots).items():
            _put(journal, root, chain(change, world))

    def _follow_with_prop(
        self, journal: Journal, obj: Object, leader: Object, turn: Matrix, kind: str
    ) -> None:
        """It is only moved and turned where that will do, and otherwise takes the other's shape."""
        before = _worlds([obj, *self._pieces(obj)])
        if pose := self._pose(obj, leader, turn, kind):
            self._move(journal, obj, chain(pose, inverse(before[obj])))
        else:
            require_free(obj)
            reshape(journal, obj, leader, turn, self._recipe)
            current_layer().update()
        # A collider may have stayed behind when its mesh was moved, or have gone another way.
        goals = self._pieces(leader)
        for piece in parents_first(self._pieces(obj)):
            places = np.array([before[piece], _worlds([piece])[piece]])
            found = [
                (np.abs(places - pose).sum((1, 2)).min(), index, pose)
                for index, goal in enumerate(goals)
                if (pose := self._pose(piece, goal, turn, SHAPE))
            ]
            if found:
                _, index, pose = min(found)
                del goals[index]
                _put(journal, piece, pose)

    def _pose(self, obj: Object, leader: Object, turn: Matrix, kind: str) -> Matrix | None:
        """The world matrix nearest to its own that makes it the image. Its hand stays."""
        own, leading, worlds = self._whole(obj), self._whole(leader), _worlds([obj, leader])
        world = worlds[obj]
        if not determinant(world):
            return None
        shifted = chain(translation_matrix(offset_between(own, leading.under(turn))), world)
        turned = (chain(turn, worlds[leader], diagonal(*signs)) for signs in _SIGNS)
        same_hand = [pose for pose in turned if determinant(pose) * determinant(world) > 0]
        same_hand.sort(key=lambda pose: np.abs(np.subtract(pose, world)).sum())
        for pose in (world, shifted, *same_hand):
            trial = own.under(chain(pose, inverse(world)))
            if self._verdict(trial, leading, turn) not in (SHAPE, FACING, kind):
                return pose
        return None

    def _verdict(self, own: Assembly, leading: Assembly, turn: Matrix) -> str:
        """The kind of difference that is left between it and the leader's image, if any."""
        if len(own.parts) != len(leading.parts):
            return SHAPE
        index, verdict = FigureIndex(own.parts, self._tolerance), ""
        for part in leading.parts:
            kinds = {
                match: (difference(part, match, turn, self._tolerance) or ("", ""))[0]
                for match in index.matches(part.under(turn))
            }
            if not kinds:
                return SHAPE
            best = min(kinds, key=kinds.__getitem__)
            index.remove(best)
            verdict = verdict or kinds[best]
        return verdict

    def _whole(self, obj: Object) -> Assembly:
        if not (parts := figures_of([obj], forward=self._forward)[obj]):
            raise GeometryError(f'"{obj.name}" holds NaN')
        for part in parts:  # Names hold teams too, and no fix changes a marker's kind.
            part.owner = part.owner._replace(traits=part.owner.traits._replace(words=frozenset()))
        return Assembly(parts)

    def _counterpart(self, obj: Object, turn: Matrix) -> Object | None:
        image = self._whole(obj).under(turn)
        for other, parts in self._figures.items():
            is_alike = parts and parts[0].owner.role == image.owner.role
            if is_alike and coincide(image, Assembly(parts), self._tolerance):
                return other
        return None

    def _hang_on_own_side(
        self, journal: Journal, image: Object, parent: Object, turn: Matrix
    ) -> None:
        other = self._counterpart(parent, turn)
        if other and other != image.parent:
            worlds = _worlds([image, other])
            anchor = chain(SceneMatrices([image]).anchor(image), parent_inverse(image))
            journal.set(image, "parent", other)
            journal.set(image, "matrix_parent_inverse", chain(inverse(worlds[other]), anchor))

    @cached_property
    def _figures(self) -> dict[Object, list[ArrayPlaced]]:
        return figures_of(taking_part(list(current_scene().objects)))


def _worlds(objects: Iterable[Object]) -> dict[Object, Matrix]:
    objects = list(objects)
    matrices = SceneMatrices(objects)
    return {obj: matrices.world(obj) for obj in objects}


def _put(journal: Journal, obj: Object, world: Matrix, always: bool = False) -> None:
    if always or not matrices_close(world, _worlds([obj])[obj], 1e-7):
        require_free(obj)
        place(journal, obj, world)
        current_layer().update()
