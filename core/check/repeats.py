"""One finding for a fault that repeats: in each instance of a prefab, or on each side of a map."""

from collections.abc import Hashable, Sequence
from copy import copy
from math import dist
from pathlib import Path
from typing import Protocol, TypeVar

from ..maths.linalg import transform_point
from ..rules.geometry import middle_of
from ..rules.level import Level
from ..rules.rule import Rule
from ..scene.findings import Finding
from ..scene.node import Node
from ..scene.scene import Source

_MEASURES = ("depth", "area", "width", "height", "distance")


def one_for_each_cause(level: Level, rule: Rule, findings: list[Finding]) -> list[Finding]:
    if level.settings.all_pairs or rule.code == "asymmetric":
        return findings
    if not rule.looks_around:
        findings = _without_instances(level, findings)
    return _without_images(level, findings)


def _without_instances(level: Level, findings: list[Finding]) -> list[Finding]:
    groups: dict[Hashable, list[Finding]] = {}
    for index, finding in enumerate(findings):
        groups.setdefault(_place_in_prefab(level, finding) or index, []).append(finding)
    return [
        _in_prefab(group, *key[:2]) if isinstance(key, tuple) else group[0]
        for key, group in groups.items()
    ]


def _place_in_prefab(level: Level, finding: Finding) -> tuple[str, tuple[str, ...], str] | None:
    """The innermost prefab that brings all its nodes, and their paths in that."""
    nodes = level.nodes_of(finding)
    if not nodes or not all(node.is_inherited for node in nodes):
        return None
    above = [{*node.lineage()} - {node} for node in nodes]
    for instance in nodes[0].lineage():
        if (
            instance.prefab
            and not _is_own_base(level, instance)
            and all(instance in ancestors for ancestors in above)
        ):
            paths = sorted(_path_below(instance, node) for node in nodes)
            return instance.prefab, tuple(paths), finding.severity
    return None


def _is_own_base(level: Level, instance: Node) -> bool:
    """A Godot scene that inherits another is there to change it."""
    return instance.parent is None and level.scene.source is Source.GODOT


def _path_below(instance: Node, node: Node) -> str:
    return node.label.removeprefix(instance.label).lstrip("/ >")


def _in_prefab(group: list[Finding], prefab: str, paths: tuple[str, ...]) -> Finding:
    first = group[0]
    times = f", which is placed {len(group):,} times" if len(group) > 1 else ""
    return first._replace(
        message=f'{first.message}, inside "{prefab}"{times}',
        details={**first.details, "prefab": prefab, "parts": paths, "times": len(group)},
    )


def _without_images(level: Level, findings: list[Finding]) -> list[Finding]:
    """That on the source's side stays, since an update carries its fix across."""
    if not (level.settings.symmetry or any(_count_images(level, f) for f in findings)):
        return findings
    groups: dict[Hashable, list[list[Finding]]] = {}
    for finding in sorted(findings, key=lambda finding: _count_images(level, finding)):
        candidates = groups.setdefault(_cause_across_sides(level, finding), [])
        twin = next((g for g in candidates if _is_image(level, g[0], finding)), None)
        if twin:
            twin.append(finding)
        else:
            candidates.append([finding])
    return [_on_all_sides(group) for candidates in groups.values() for group in candidates]


def _count_images(level: Level, finding: Finding) -> int:
    return sum(bool(_source_of(node)) for node in level.nodes_of(finding))


def _source_of(node: Node) -> str:
    return next(
        (link.image_of for link in node.lineage() if link.name == node.name and link.image_of), ""
    )


def _cause_across_sides(level: Level, finding: Finding) -> Hashable:
    sizes = tuple(
        float(f"{finding.details[key]:.2g}") for key in _MEASURES if key in finding.details
    )
    if symmetry := level.settings.symmetry:
        middle = _middle(level, finding)
        return sizes, middle and f"{dist(middle, symmetry.point):.3g}"
    nodes = level.nodes_of(finding)
    return (
        (sizes, *sorted(_source_of(node) or node.name for node in nodes)) if nodes else id(finding)
    )


def _is_image(level: Level, first: Finding, second: Finding) -> bool:
    symmetry = level.settings.symmetry
    if not symmetry:
        return _count_images(level, second) > 0 and first.objects != second.objects
    ours, theirs = _middle(level, first), _middle(level, second)
    return bool(ours and theirs) and any(
        dist(transform_point(matrix, ours), theirs) <= 10 * level.settings.symmetry_tolerance
        for matrix in symmetry.transforms[1:]
    )


def _middle(level: Level, finding: Finding) -> tuple[float, ...]:
    """Of its parts together, which an image has wherever its own contact point fell."""
    boxes = [collider.shape.bounds for collider in finding.pair]
    points = [level.in_world(middle_of(box)) for box in boxes]
    points = points or [node.position for node in finding.nodes]
    return tuple(sum(values) / len(points) for values in zip(*points, strict=True))


def _on_all_sides(group: list[Finding]) -> Finding:
    first = group[0]
    if len(group) == 1:
        return first
    return first._replace(
        message=f"{first.message}; the same on {len(group)} sides of the map",
        details={**first.details, "sides": len(group)},
    )


class _Checked(Protocol):
    path: str
    findings: list[Finding]


_File = TypeVar("_File", bound=_Checked)


def without_repeats_across_files(files: Sequence[_File]) -> list[_File]:
    """A prefab's fault is told by its own file if that was checked, or else by its first user."""
    own: dict[tuple[str, str], list[str]] = {}
    for file in files:
        for code in {finding.code for finding in file.findings}:
            path = Path(file.path).resolve()
            own.setdefault((path.name, code), []).append(path.as_posix())
    told: set[Hashable] = set()

    def is_new(file: _Checked, finding: Finding) -> bool:
        if not (prefab := finding.details.get("prefab", "")).startswith("res://"):
            return True
        ending = prefab.removeprefix("res:/")
        paths = own.get((Path(ending).name, finding.code), ())
        project = _project_of(Path(file.path).resolve())
        key = project, prefab, finding.code, *finding.details["parts"]
        if key in told or any(p.endswith(f"{project or ''}{ending}") for p in paths):
            return False
        told.add(key)
        return True

    kept = [copy(file) for file in files]
    for file in kept:
        file.findings = [finding for finding in file.findings if is_new(file, finding)]
    return kept


def _project_of(path: Path) -> str:
    """One run may hold several games, which each have a `res://player.tscn`."""
    return next((f.as_posix() for f in path.parents if (f / "project.godot").is_file()), "")
