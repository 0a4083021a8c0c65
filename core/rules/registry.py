"""Every rule. A new one is a file in this folder, and a row here."""

from ..check.findings import Finding
from .bad_collider import BAD_COLLIDER
from .gap import GAP
from .overlap import OVERLAP
from .rule import Rule
from .step import STEP
from .transforms import TRANSFORM_RULES

# In the order of reports.
RULES: dict[str, Rule] = {
    rule.code: rule for rule in (OVERLAP, GAP, STEP, BAD_COLLIDER, *TRANSFORM_RULES)
}
CODES = (*RULES, "asymmetric")
COLLIDER_CODES = ("overlap", "gap", "step", "bad_collider")


def report_order(finding: Finding) -> tuple[int, tuple[str, ...], str]:
    return CODES.index(finding.code), finding.objects, finding.message
