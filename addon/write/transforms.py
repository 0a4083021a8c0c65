"""Applying pasted transforms to objects."""

from collections.abc import Container, Mapping
from math import copysign, degrees, isclose

from bpy.types import Object

from ...core.errors import GeometryError
from ...core.maths.axes import unsheared
from ...core.maths.linalg import IDENTITY, Matrix, Vec3, chain, determinant, inverse
from ...core.maths.trs import Decomposition, decompose_affine, with_signs
from ...core.transforms.parsing import Pasted
from ..access import current_layer
from ..notes import LINKED, SHEARED, Note, Outcome
from ..scene.appearance import same_place
from ..scene.engine_space import aim, for_engine, node_frame, special_frame
from ..scene.matrices import (
    SceneMatrices,
    follows_plainly,
    lineage,
    parent_inverse,
    rows,
    total_scale,
)
from ..scene.relations import is_linked, parents_first
from .auto_keys import auto_key
from .channels import rotation_key, write_location, write_rotation_and_scale
from .journal import Journal, transaction


def apply_transforms(transforms: Mapping[Object, Pasted], local: Container[Object]) -> Outcome:
    """Those in `local` get a transform that is relative to their parent."""
    notes, wanted = [], {}
    with transaction() as journal:
        moved: set[Object] = set()
        for obj in parents_first(transforms):
            if is_linked(obj):
                notes.append(Note(obj.name, f"was left alone, because {LINKED}"))
                continue
            if not moved.isdisjoint(lineage(obj.parent)):
                current_layer().update()
                moved.clear()
            try:
                wanted[obj], lost = _apply(journal, obj, transforms[obj], obj in local)
            except GeometryError:
                raise GeometryError(
                    f'"{obj.name}" or its parent has a scale of zero or holds NaN'
                ) from None
            notes += lost
            moved.add(obj)
        current_layer().update()
        matrices = SceneMatrices(wanted)
        for obj, world in wanted.items():
            if not follows_plainly(obj) and not same_place(world, matrices.world(obj)):
                text = "is held elsewhere by its constraints. Switch them off to move it"
                notes.append(Note(obj.name, text))
            paths = {"translation": "location", "rotation": rotation_key(obj), "scale": "scale"}
            auto_key(journal, obj, [paths[part] for part in transforms[obj].parts])
    return Outcome(len(wanted), notes)


def _apply(journal: Journal, obj: Object, pasted: Pasted, local: bool) -> tuple[Matrix, list[Note]]:
    """The world matrix aimed at, and what could not be kept."""
    matrices = SceneMatrices([obj])
    matrix = world = _completed(obj, pasted, local, matrices)
    frame = special_frame(obj, pasted.engine, matrices) if local else None
    if frame:
        world = chain(frame, matrix)
    elif local and obj.parent:
        matrix = chain(aim(obj.parent, pasted.engine), matrix)
        world = chain(matrices.world(obj.parent), matrix)
    if local and not frame and follows_plainly(obj):
        relative = matrix  # Needs no inverse, so it works under a flat parent too.
    else:
        relative = chain(inverse(matrices.anchor(obj)), world)
    basis = decompose_affine(chain(inverse(parent_inverse(obj)), relative))
    if basis.sheared and obj.parent and not decompose_affine(relative).sheared:
        journal.set(obj, "matrix_parent_inverse", IDENTITY)
        basis = decompose_affine(relative)
    write_location(journal, obj, basis.translation)
    if pasted.parts != ("translation",):
        write_rotation_and_scale(journal, obj, _signed(unsheared(basis), obj, pasted))
    if not basis.sheared:
        return world, []
    skew = f"{degrees(basis.skew):.4g}°"
    if not obj.parent:
        text = "was placed without its shear, which Blender keeps only under a parent"
        return world, [Note(obj.name, text, detail=skew)]
    journal.set(obj, "matrix_parent_inverse", chain(relative, inverse(rows(obj.matrix_basis))))
    return world, [Note(obj.name, SHEARED, detail=skew)]


def _completed(obj: Object, pasted: Pasted, local: bool, matrices: SceneMatrices) -> Matrix:
    """The matrix that the text means for this object, with its missing parts as they are now."""
    engine, matrix = pasted.engine, pasted.matrix
    given = with_signs(decompose_affine(matrix), pasted.scale or (1, 1, 1))
    if len(pasted.parts) < 3 or pasted.absent:
        matrix = _merged(pasted, given, for_engine(obj, engine, local, matrices), total_scale(obj))
    elif pasted.scale_is_local and obj.parent and not local:
        above = special_frame(obj, engine, matrices) or matrices.world(obj.parent)
        matrix = _with_local_scale(given, above)
    return chain(matrix, inverse(node_frame(obj, engine)))


def _merged(pasted: Pasted, given: Decomposition, matrix: Matrix, signs: Vec3) -> Matrix:
    now = with_signs(decompose_affine(matrix), signs)
    parts = {part: list(getattr(given, part)) for part in pasted.parts}
    for part, axis in pasted.absent:
        parts[part][axis] = getattr(now, part)[axis]
    return now._replace(**{part: tuple(values) for part, values in parts.items()}).matrix()


def _with_local_scale(given: Decomposition, above: Matrix) -> Matrix:
    sign = -1.0 if determinant(above) < 0 else 1.0
    turned = chain(inverse(above), given._replace(scale=(sign, sign, sign)).matrix())
    return chain(
        above, decompose_affine(turned)._replace(scale=given.scale, shear=(0, 0, 0)).matrix()
    )


def _signed(basis: Decomposition, obj: Object, pasted: Pasted) -> Decomposition:
    """A matrix does not say which axes are negative; the text or the object may."""
    stated, own = pasted.scale, total_scale(obj)
    if stated:
        x, y, z = (own[i] if ("scale", i) in pasted.absent else stated[i] for i in range(3))
        stated = x, y, z
    # The signs with which the engine writes any mirror say nothing of the axis.
    habit = stated and tuple(copysign(1, value) for value in stated) == pasted.engine.mirror_signs
    if stated and (not habit or len(pasted.parts) < 3):
        return with_signs(basis, stated)
    same_size = all(
        isclose(abs(a), abs(b), rel_tol=1e-3) for a, b in zip(own, basis.scale, strict=True)
    )
    return with_signs(basis, own) if same_size else basis
