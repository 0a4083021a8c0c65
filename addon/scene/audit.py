"""The transform audit of a scene: hidden objects and the insides of instances too."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.maths.linalg import Matrix
from ...core.maths.tolerances import SKEW_TOLERANCE, ZERO_SCALE
from ...core.rules.transforms import Culprits, Link, audit_link, audit_transform
from ...core.scene.findings import Finding
from .geometry import array_of
from .matrices import SceneMatrices, lineage, total_scale, unknown_lineage
from .relations import instance_members

# Up to this many objects, looking at each is quicker than NumPy is to start.
_FEW = 4
# How many times quicker it is to read a property of all objects in one call.
_BULK_GAIN = 20


def audit_by_object(
    objects: Iterable[Object], matrices: SceneMatrices
) -> dict[Object, list[Finding]]:
    """Only the objects that have findings."""
    objects = list(objects)
    culprits: dict[Any, Culprits] = {None: Culprits()}
    findings = {}
    for obj in objects if len(objects) <= _FEW else _doubtful_objects(objects, matrices):
        for link in unknown_lineage(obj.parent, culprits):
            culprits[link] = culprits[link.parent].with_child(_link(link, matrices))
        found = audit_link(matrices.world(obj), _link(obj, matrices), culprits[obj.parent])
        findings[obj] = list(found)
    for obj in [obj for obj in objects if obj.instance_type == "COLLECTION"]:
        # What the instancer does to all its content is said once, of the instancer.
        own = findings.get(obj, [])
        codes = {finding.code for finding in own}
        findings[obj] = own + [f for f in audit_content(obj, matrices) if f.code not in codes]
    return {obj: found for obj, found in findings.items() if found}


def audit_content(instancer: Object, matrices: SceneMatrices) -> Iterator[Finding]:
    members = list(instance_members(instancer, matrices.world(instancer), matrices))
    all_matrices = [world for _, world in members] + [
        matrices.local(path[-1]) for path, _ in members
    ]
    doubtful = {index % len(members) for index in _doubtful(_stacked(all_matrices))}
    doubtful.update(i for i, (path, _) in enumerate(members) if min(total_scale(path[-1])) < 0)
    for index in sorted(doubtful):
        path, world = members[index]
        links = [_link(link, matrices) for obj in (*path[::-1], instancer) for link in lineage(obj)]
        yield from audit_transform(world, links, instancer.name)


def _doubtful_objects(objects: list[Object], matrices: SceneMatrices) -> Iterable[Object]:
    children = [obj for obj in objects if obj.parent]
    locals_ = _stacked([matrices.local(obj) for obj in children])
    doubtful = _doubtful(np.concatenate([matrices.stacked(objects), locals_]))
    return dict.fromkeys([*map((objects + children).__getitem__, doubtful), *_signed(objects)])


def _signed(objects: list[Object]) -> list[Object]:
    """Those with a negative scale. Two such axes make a half turn, which no matrix shows."""
    everything = bpy.data.objects
    if len(objects) * _BULK_GAIN < len(everything):
        return [obj for obj in objects if min(total_scale(obj)) < 0]
    scales = array_of(everything, "scale") * array_of(everything, "delta_scale")
    negative = scales.min(axis=1) < 0
    signed = set(compress(everything, negative)) if negative.any() else ()
    return [obj for obj in objects if obj in signed] if signed else []


def _link(obj: Object, matrices: SceneMatrices) -> Link:
    return Link(obj.name, matrices.local(obj), total_scale(obj))


def _stacked(matrices: Sequence[Matrix]) -> np.ndarray:
    return np.array([a + b + c for a, b, c, _ in matrices], float).reshape(-1, 3, 4)


def _doubtful(whole: np.ndarray) -> list[int]:
    """Clears nearly all matrices at once, leaving few for the core to look at."""
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(whole[:, :3, :3], axis=1)
        x, y, z = (whole[:, :3, :3] / lengths[:, None]).transpose(2, 0, 1)
        leans = np.abs([(x * y).sum(1), (x * z).sum(1), (y * z).sum(1)]).max(0)
        sound = (leans < SKEW_TOLERANCE / 2) & ((np.cross(x, y) * z).sum(1) > 0)
        sound &= (lengths.min(1) > 2 * ZERO_SCALE) & np.isfinite(whole).all((1, 2))
    return np.flatnonzero(~sound).tolist()
