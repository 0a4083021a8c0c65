"""A level, in the one form that every reader makes and every check and writer takes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..progress import Steps, finish
from .findings import Collider, FileReport, Finding
from .pairs import checking_colliders
from .settings import Rules


class Level(NamedTuple):
    colliders: Sequence[Collider]
    rules: Rules = Rules()
    y_down: bool = False
    """Whether it is in an editor's pixels with y down, as Tiled and Godot are."""
    problems: Sequence[Finding] = ()
    """What reading found: above all a `bad_collider` for each that could not be read."""
    warnings: Sequence[str] = ()

    def with_rules(self, overrides: Mapping[str, Any]) -> "Level":
        """Keys that name no rule are passed over."""
        changes = {key: value for key, value in overrides.items() if key in Rules._fields}
        return self._replace(rules=self.rules._replace(**changes))

    def report(self, path: str) -> FileReport:
        return finish(self.checking(path))

    def checking(self, path: str) -> Steps[FileReport]:
        """`report`, with progress."""
        findings, error = yield from checking_colliders(self.colliders, self.rules, self.y_down)
        findings = [*map(_located, findings), *self.problems]
        return FileReport(
            path, self.colliders, findings, [*self.warnings], error, y_down=self.y_down
        )


def _located(finding: Finding) -> Finding:
    """With where to look in the level's own editor, if it has one."""
    places = [collider.place.record() for collider in finding.pair if collider.place]
    if not places:
        return finding
    x, y = (round(value, 1) + 0.0 for value in finding.details["point"])
    message = f"{finding.message}, at ({x:.10g}, {y:.10g})"
    return finding._replace(message=message, details={**finding.details, "places": places})
