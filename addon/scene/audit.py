"""The transform audit of a scene: hidden objects and the insides of instances too."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from bpy.types import Object

from ...core.level.audit import Link, audit_transform
from ...core.level.findings import Finding
from ...core.linalg import Matrix
from ...core.tolerances import SKEW_TOLERANCE, ZERO_SCALE
from .matrices import SceneMatrices, lineage
from .relations import instance_members, instanced_collection


def audit_by_object(
    objects: Iterable[Object], matrices: SceneMatrices
) -> dict[Object, list[Finding]]:
    """Only the objects that have findings."""
    objects = list(objects)
    children = [obj for obj in objects if obj.parent]
    all_matrices = [*map(matrices.world, objects), *map(matrices.local, children)]
    everyone = objects + children
    findings = {
        obj: list(audit_transform(matrices.world(obj), _links(obj, matrices)))
        for obj in dict.fromkeys(everyone[index] for index in _doubtful(all_matrices))
    }
    for obj in filter(instanced_collection, objects):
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
    for index in sorted({index % len(members) for index in _doubtful(all_matrices)}):
        path, world = members[index]
        links = [link for obj in reversed((instancer, *path)) for link in _links(obj, matrices)]
        yield from audit_transform(world, links, instancer.name)


def _links(obj: Object, matrices: SceneMatrices) -> list[Link]:
    return [Link(link.name, matrices.local(link)) for link in lineage(obj)]


def _doubtful(matrices: list[Matrix]) -> list[int]:
    """Clears nearly all matrices at once, leaving few for the core to look at."""
    entries = chain.from_iterable([a + b + c for a, b, c, _ in matrices])
    whole = np.fromiter(entries, float, 12 * len(matrices)).reshape(-1, 3, 4)
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(whole[:, :3, :3], axis=1)
        x, y, z = (whole[:, :3, :3] / lengths[:, None]).transpose(2, 0, 1)
        leans = np.abs([(x * y).sum(1), (x * z).sum(1), (y * z).sum(1)]).max(0)
        sound = (leans < SKEW_TOLERANCE / 2) & ((np.cross(x, y) * z).sum(1) > 0)
        sound &= (lengths.min(1) > 2 * ZERO_SCALE) & np.isfinite(whole).all((1, 2))
    return np.flatnonzero(~sound).tolist()
