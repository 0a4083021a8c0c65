"""Every rule. A new one is a file in this folder, and a row here."""

from ..scene.findings import Finding
from .asymmetric import ASYMMETRIC
from .bad_collider import BAD_COLLIDER
from .collider_off import COLLIDER_OFF
from .duplicate import DUPLICATE
from .flicker import FLICKER
from .gap import GAP
from .no_collider import NO_COLLIDER
from .no_ground import NO_GROUND
from .overlap import OVERLAP
from .rule import Rule
from .scaled import SCALED
from .step import STEP
from .stuck import STUCK
from .transforms import MIRRORED, SHEARED, ZERO_SCALED

# They run and are listed in this order, so of two with one cause the more telling comes first.
RULES: dict[str, Rule] = {
    rule.code: rule
    for rule in (
        DUPLICATE,
        COLLIDER_OFF,
        STUCK,
        NO_GROUND,
        FLICKER,
        SCALED,
        OVERLAP,
        GAP,
        STEP,
        NO_COLLIDER,
        BAD_COLLIDER,
        MIRRORED,
        SHEARED,
        ZERO_SCALED,
        ASYMMETRIC,
    )
}
CODES = tuple(RULES)
COLLIDER_CODES = ("overlap", "gap", "step", "bad_collider")


def report_order(finding: Finding) -> tuple[int, tuple[str, ...], str]:
    return CODES.index(finding.code), finding.objects, finding.message
