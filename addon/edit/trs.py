"""Extracting objects' transforms in an engine's terms, and applying transforms to them."""

from collections.abc import Mapping
from functools import partial
from math import copysign, degrees, isclose
from typing import NamedTuple

import bpy
from bpy.types import Object

from ...core.errors import GeometryError
from ...core.frames import unsheared
from ...core.linalg import IDENTITY, Matrix, Vec3, chain, determinant, inverse, is_finite
from ...core.rotations import nearest_euler
from ...core.transforms.engines import BLENDER, UNITY, Engine
from ...core.transforms.parsing import Pasted
from ...core.transforms.writers import engine_text, shear_loss
from ...core.trs import Decomposition, decompose_affine, with_signs
from ..scene.animation import animated_paths
from ..scene.matrices import Places, follows_plainly, lineage, parent_inverse, rows
from ..scene.relations import is_linked, parents_first
from .channels import rotation_key, total_scale, write_location, write_rotation_and_scale
from .journal import Journal, transaction
from .likeness import same_place
from .outcome import LINKED, Note, Outcome


class Extracted(NamedTuple):
    matrix: Matrix
    parts: Decomposition
    """In the engine's space."""
    text: str
    loss: str


def _aim(obj: Object | None, engine: Engine) -> Matrix:
    return engine.aim if obj and obj.type in ("CAMERA", "LIGHT") else IDENTITY


def _for_engine(obj: Object, engine: Engine, local: bool, places: Places) -> Matrix:
    if local:
        return chain(inverse(_aim(obj.parent, engine)), places.local(obj), _aim(obj, engine))
    return chain(places.world(obj), _aim(obj, engine))


def extract(obj: Object, engine: Engine, local: bool, places: Places) -> Extracted:
    matrix = _for_engine(obj, engine, local, places)
    if not is_finite(matrix):
        raise GeometryError(f'the transform of "{obj.name}" holds NaN or infinity')
    written = parts = engine.split(matrix, total_scale(obj))
    if engine is UNITY and obj.parent and not local:
        # Unity's world placement pairs a world position and rotation with the local scale.
        written = parts._replace(scale=engine.split(_for_engine(obj, engine, True, places)).scale)
    return Extracted(matrix, parts, engine_text(engine, matrix, written), shear_loss(engine, parts))


def euler_shown(obj: Object, engine: Engine, parts: Decomposition) -> Vec3:
    """Blender shows an object's own Euler order and turns; an engine has one way for all."""
    if engine is not BLENDER or rotation_key(obj) != "rotation_euler":
        return engine.euler(parts.rotation)
    x, y, z = map(degrees, nearest_euler(parts.rotation, obj.rotation_mode, obj.rotation_euler[:]))
    return x, y, z


def apply_transforms(transforms: Mapping[Object, Pasted], local: bool) -> Outcome:
    notes, wanted = [], {}
    with transaction() as journal:
        moved: set[Object] = set()
        for obj in parents_first(transforms):
            if is_linked(obj):
                notes.append(Note(obj.name, f"was left alone, because {LINKED}"))
                continue
            if not moved.isdisjoint(lineage(obj.parent)):
                bpy.context.view_layer.update()
                moved.clear()
            try:
                wanted[obj], lost = _apply(journal, obj, transforms[obj], local)
            except GeometryError:
                raise GeometryError(
                    f'"{obj.name}" or its parent has a scale of zero or holds NaN'
                ) from None
            notes += lost
            moved.add(obj)
        bpy.context.view_layer.update()
        places = Places(wanted)
        for obj, world in wanted.items():
            if not follows_plainly(obj) and not same_place(world, places.world(obj)):
                notes.append(Note(obj.name, "is held elsewhere by its constraints"))
            _auto_key(journal, obj, transforms[obj])
    return Outcome(len(wanted), notes)


def _apply(journal: Journal, obj: Object, pasted: Pasted, local: bool) -> tuple[Matrix, list[Note]]:
    """The world matrix aimed at, and what could not be kept."""
    places = Places([obj])
    above = places.world(obj.parent) if obj.parent else IDENTITY
    matrix = _completed(obj, pasted, local, places)
    world = chain(above, matrix) if local else matrix
    if local and follows_plainly(obj):
        relative = matrix  # Needs no inverse, so it works under a flat parent too.
    else:
        relative = chain(inverse(places.anchor(obj)), world)
    basis = decompose_affine(chain(inverse(parent_inverse(obj)), relative))
    if basis.sheared and obj.parent and not decompose_affine(relative).sheared:
        journal.set(obj, "matrix_parent_inverse", IDENTITY)
        basis = decompose_affine(relative)
    write_location(journal, obj, basis.translation)
    if pasted.parts != ("translation",):
        write_rotation_and_scale(journal, obj, _signed(unsheared(basis), obj, pasted))
    if not basis.sheared:
        return world, []
    skew = f"{degrees(basis.skew):.4g}° of shear"
    if not obj.parent:
        return world, [Note(obj.name, f"lost {skew}, which only an object with a parent can hold")]
    journal.set(obj, "matrix_parent_inverse", chain(relative, inverse(rows(obj.matrix_basis))))
    return world, [Note(obj.name, f"holds {skew} in its parent inverse, which exporters drop")]


def _completed(obj: Object, pasted: Pasted, local: bool, places: Places) -> Matrix:
    """The matrix that the text means for this object, with its missing parts as they are now."""
    engine, matrix = pasted.engine, pasted.matrix
    aim = _aim(obj, engine)
    given = with_signs(decompose_affine(matrix), pasted.scale or (1, 1, 1))
    if len(pasted.parts) < 3:
        now = with_signs(
            decompose_affine(_for_engine(obj, engine, local, places)), total_scale(obj)
        )
        matrix = now._replace(**{part: getattr(given, part) for part in pasted.parts}).matrix()
    elif pasted.scale_is_local and obj.parent and not local:
        matrix = _with_local_scale(given, places.world(obj.parent))
    return chain(_aim(obj.parent, engine) if local else IDENTITY, matrix, inverse(aim))


def _with_local_scale(given: Decomposition, above: Matrix) -> Matrix:
    sign = -1.0 if determinant(above) < 0 else 1.0
    turned = chain(inverse(above), given._replace(scale=(sign, sign, sign)).matrix())
    return chain(
        above, decompose_affine(turned)._replace(scale=given.scale, shear=(0, 0, 0)).matrix()
    )


def _signed(basis: Decomposition, obj: Object, pasted: Pasted) -> Decomposition:
    """A matrix does not say which axes are negative; the text or the object may."""
    stated, own = pasted.scale, total_scale(obj)
    # The signs with which the engine writes any mirror say nothing of the axis.
    habit = stated and tuple(copysign(1, value) for value in stated) == pasted.engine.mirror_signs
    if stated and (not habit or len(pasted.parts) < 3):
        return with_signs(basis, stated)
    same_size = all(
        isclose(abs(a), abs(b), rel_tol=1e-3) for a, b in zip(own, basis.scale, strict=True)
    )
    return with_signs(basis, own) if same_size else basis


def _auto_key(journal: Journal, obj: Object, pasted: Pasted) -> None:
    context = bpy.context
    tools = context.scene.tool_settings
    if not tools.use_keyframe_insert_auto:
        return
    paths = {"translation": "location", "rotation": rotation_key(obj), "scale": "scale"}
    replacing = tools.auto_keying_mode == "REPLACE_KEYS"
    existing_only = replacing or context.preferences.edit.use_keyframe_insert_available
    for path in map(paths.__getitem__, pasted.parts):
        if not existing_only or path in animated_paths(obj):
            options = {"INSERTKEY_REPLACE"} if replacing else set()
            journal.on_success(
                partial(obj.keyframe_insert, path, group="Object Transforms", options=options)
            )
