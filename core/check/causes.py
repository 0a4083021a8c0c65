"""Findings that one change would mend."""

import re
from collections.abc import Hashable

from ..rules.transforms import TRANSFORM_CODES
from ..scene.collider import PART_SEPARATOR, Collider
from ..scene.findings import Finding

# The instances of a scatter are numbered, and lie differently in each.
SCATTERED = re.compile(r" #\d+$")


def cause_of(finding: Finding) -> Hashable:
    """Equal for two parts of a prefab wherever it is placed, and for one culprit's faults."""
    if finding.nodes:  # Check Level has given one for each cause already.
        return finding.code, finding.severity, finding.labels
    if finding.code in TRANSFORM_CODES:
        return finding.code, finding.details["culprit"]
    if not finding.pair:
        return finding.code, finding.message
    first, second = map(_path, finding.pair)
    if not any(SCATTERED.search(collider.part) for collider in finding.pair):
        while min(len(first), len(second)) > 1 and first[0] == second[0]:
            first, second = first[1:], second[1:]
    return finding.code, finding.severity, frozenset((first, second))


def _path(collider: Collider) -> tuple[str, ...]:
    return (
        (collider.name, *collider.part.split(PART_SEPARATOR)) if collider.part else (collider.name,)
    )
