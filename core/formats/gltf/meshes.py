"""Baking a matrix into meshes."""

from array import array
from collections.abc import Iterable
from dataclasses import replace

from ...maths.linalg import FLIP_X, Matrix, determinant, inverse, transpose
from ...symmetry.copy_names import names_for_copies
from .accessors import add_accessor, read_columns
from .document import Document, Json, NeedsBlenderError
from .maps import TRIANGLES, Affine, Directions, Rewinding, vector_map
from .rewriting import Rewrite, Rewrites
from .schema import OPAQUE_GEOMETRY
from .sharing import unshare

MAX_NAME_BYTES = 1 << 20  # The format sets no limit.
_INDEX_BUFFER = 34963


def bake_meshes(
    document: Document, users: Iterable[tuple[Json, Matrix | None]], rewrites: Rewrites
) -> None:
    """`users` are all objects with a `mesh`, each with the matrix that it wants baked, if any."""
    meshes = document.all("meshes")
    originals = len(meshes)
    wishes = unshare(meshes, ((user, "mesh", matrix) for user, matrix in users))
    _rename(meshes[originals:], {mesh["name"] for mesh in meshes if "name" in mesh})
    for index, matrix in wishes.items():
        for primitive in meshes[index]["primitives"]:
            for name in OPAQUE_GEOMETRY:
                if name in primitive.get("extensions", ()):
                    raise NeedsBlenderError(f"its meshes are stored with {name}")
            _bake_vertices(document, primitive, matrix, rewrites)
            if determinant(matrix) < 0 and primitive.get("mode", TRIANGLES) >= TRIANGLES:
                _rewind(document, primitive, rewrites)


def _rename(copies: list[Json], taken: set[str]) -> None:
    """Engines read markers from the names of meshes too, and some look meshes up by name."""
    waiting = [mesh for mesh in copies if mesh.get("name")]
    while waiting:
        names = names_for_copies(list({mesh["name"] for mesh in waiting}), taken, MAX_NAME_BYTES)
        taken.update(names.values())
        batch, waiting = waiting, []
        for mesh in batch:
            if mesh["name"] in names:
                mesh["name"] = names.pop(mesh["name"])
            else:
                waiting.append(mesh)


def _bake_vertices(document: Document, primitive: Json, matrix: Matrix, rewrites: Rewrites) -> None:
    base, targets = primitive["attributes"], primitive.get("targets", ())
    linear = vector_map(matrix)
    for table in (base, *targets):
        rewrites.ask(table, "POSITION", linear)
    directions = {
        "NORMAL": Directions(vector_map(transpose(inverse(matrix)))),
        "TANGENT": Directions(linear, -1.0 if determinant(matrix) < 0 else 1.0),
    }
    for name, general in directions.items():
        of_base: Rewrite = general
        of_targets: Rewrite = general.linear
        if matrix == FLIP_X:
            of_base = Affine((*FLIP_X[:3], (0, 0, 0, -1.0))) if general.side else linear
        elif name in base and any(name in target for target in targets):
            weights = general.weights_for(read_columns(document, base[name], general.kind))
            of_targets = replace(general, side=0.0, weights=weights)
        rewrites.ask(base, name, of_base)
        for target in targets:
            rewrites.ask(target, name, of_targets)


def _rewind(document: Document, primitive: Json, rewrites: Rewrites) -> None:
    rewinding = Rewinding(primitive.get("mode", TRIANGLES))
    if "indices" in primitive:
        rewrites.ask(primitive, "indices", rewinding)
    elif "POSITION" in primitive["attributes"]:
        # New indices leave every vertex where it is, also for attributes that we do not know.
        count = len(read_columns(document, primitive["attributes"]["POSITION"], "VEC3")[0])
        code = "H" if count < 0xFFFF else "I"
        (order,) = rewinding([array(code, range(count))])
        indices = add_accessor(document, "SCALAR", [array(code, order)], target=_INDEX_BUFFER)
        primitive["indices"] = indices
