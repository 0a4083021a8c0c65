"""What a file lost on its way through another program, judged from the two documents."""

from collections import Counter

from ...maths.trs import decompose_affine
from .document import Document
from .hierarchy import Hierarchy

_COUNTED = ("scenes", "cameras", "materials", "images", "skins", "animations")
_MODES = ("points", "lines", "line loops", "line strips", "", "triangle strips", "triangle fans")


def list_losses(before: Document, after: Document) -> list[str]:
    kept = set(after.root.get("extensionsUsed", ()))
    losses = [name for name in before.root.get("extensionsUsed", ()) if name not in kept]
    had, has = _inventory(before), _inventory(after)
    for what, count in had.items():
        if what in _COUNTED and has[what] < count:
            losses.append(f"{count - has[what]:,} of {count:,} {what}")
        elif count and not has[what]:
            losses.append(what)
    if _keys(before) - _keys(after):
        losses.append("the keys of animations, which were resampled")
    if sheared_nodes(before):
        losses.append("the shear of nodes")
    return losses


def sheared_nodes(document: Document) -> list[str]:
    """Those whose own matrix leans, which Blender's importer does not keep."""
    tree = Hierarchy(document)
    holders = (index for index in tree.order if "matrix" in tree.nodes[index])
    return [tree.labels[i] for i in holders if decompose_affine(tree.locals[i]).sheared]


def _inventory(document: Document) -> Counter[str]:
    found = Counter({kind: len(document.all(kind)) for kind in _COUNTED})
    for mesh in document.all("meshes"):
        for primitive in mesh["primitives"]:
            found.update(filter(None, [_MODES[primitive.get("mode", 4)]]))
            found.update(f"the attribute {name}" for name in primitive["attributes"])
            for target in primitive.get("targets", ()):
                found.update(f"the morph targets of {name}" for name in target)
    for kind in ("nodes", "meshes", "materials", "scenes"):
        found[f"the extras of {kind}"] = sum(bool(it.get("extras")) for it in document.all(kind))
    found["the copyright notice"] = int("copyright" in document.root["asset"])
    found["the file's own extras"] = sum(
        "extras" in x for x in (document.root, document.root["asset"])
    )
    return found


def _keys(document: Document) -> set[tuple[str, int]]:
    accessors = document.all("accessors")
    return {
        (sampler.get("interpolation", "LINEAR"), accessors[sampler["input"]]["count"])
        for animation in document.all("animations")
        for sampler in animation["samplers"]
    }
