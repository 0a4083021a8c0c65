"""GPU instances, where a repair has to look at them one by one."""

from array import array
from copy import deepcopy
from dataclasses import dataclass

from ...maths.linalg import FLIP_X, Matrix, chain, determinant
from .accessors import Columns, add_accessor
from .document import Document, Json, extension
from .hierarchy import DEFAULTS, Hierarchy, instance_matrices
from .placement import set_matrix
from .rewriting import Rewrites
from .schema import INSTANCING


@dataclass(frozen=True)
class _Subset:
    kind: str
    rows: tuple[int, ...]
    replacement: tuple[tuple[float, ...], ...] = ()

    def __call__(self, columns: Columns) -> Columns:
        if self.replacement:
            return list(zip(*self.replacement, strict=True))
        return [[column[row] for row in self.rows] for column in columns]


def lift_mirrors(tree: Hierarchy, family: set[int]) -> set[int]:
    """Moves mirrored instances to a mirrored child, where they are plain. Returns the children.

    Instances share one mesh, so those that need its mirror image need a node of their own.
    """
    document, rewrites, made = tree.document, Rewrites(tree.document), set()
    for index in sorted(family):
        node = tree.nodes[index]
        matrices = instance_matrices(document, node)
        mirrored = {row: matrix for row, matrix in enumerate(matrices) if determinant(matrix) < 0}
        if not mirrored or "mesh" not in node or not _is_divisible(tree, index):
            continue
        instancer = extension(node, INSTANCING)
        child = {"name": f"{tree.labels[index]} mirrored", "scale": [-1.0, 1.0, 1.0]}
        child |= {key: deepcopy(node[key]) for key in ("mesh", "weights") if key in node}
        child["extensions"] = {INSTANCING: (lifted := deepcopy(instancer))}
        _lift(document, lifted["attributes"], mirrored, rewrites)
        if plain := tuple(row for row in range(len(matrices)) if row not in mirrored):
            for key, accessor in instancer["attributes"].items():
                kind = document.all("accessors")[accessor]["type"]
                rewrites.ask(instancer["attributes"], key, _Subset(kind, plain))
        else:
            del node["mesh"], node["extensions"][INSTANCING]
            node.pop("weights", None)
        made.add(number := document.add("nodes", child))
        node.setdefault("children", []).append(number)
    rewrites.carry_out()
    return made


def _is_divisible(tree: Hierarchy, index: int) -> bool:
    node = tree.nodes[index]
    accessors = extension(node, INSTANCING)["attributes"].values()
    primitives = tree.document.all("meshes")[node["mesh"]]["primitives"]
    return not (
        "skin" in node
        or any("targets" in primitive for primitive in primitives)
        or any("sparse" in tree.document.all("accessors")[number] for number in accessors)
    )


def _lift(
    document: Document, attributes: Json, mirrored: dict[int, Matrix], rewrites: Rewrites
) -> None:
    nodes: list[Json] = [{} for _ in mirrored]
    for node, matrix in zip(nodes, mirrored.values(), strict=True):
        set_matrix(node, chain(FLIP_X, matrix))
    for key, accessor in attributes.items():
        kind = document.all("accessors")[accessor]["type"]
        rewrites.ask(attributes, key, _Subset(kind, tuple(mirrored)))
    for key, default in DEFAULTS.items():
        rows, kind = tuple(tuple(node.get(key, default)) for node in nodes), f"VEC{len(default)}"
        if key.upper() in attributes:
            rewrites.ask(attributes, key.upper(), _Subset(kind, (), rows))
        elif any(key in node for node in nodes):
            columns = [array("f", column) for column in zip(*rows, strict=True)]
            attributes[key.upper()] = add_accessor(document, kind, columns)
