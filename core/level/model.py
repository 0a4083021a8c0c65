"""A level, in the one form that every reader makes and every check and writer takes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .check import Rules, check_colliders
from .findings import Collider, FileReport, Finding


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
        findings, error = check_colliders(self.colliders, self.rules)
        findings += self.problems
        return FileReport(
            path, self.colliders, findings, [*self.warnings], error, y_down=self.y_down
        )
