"""What the user asks of one level's check, from flags and the settings file alike."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from ..errors import ParseError
from ..formats.options import ReadOptions
from ..maths.symmetry import Symmetry, symmetry_of
from ..progress import Steps
from ..rules.registry import RULES
from ..scene.scene import Scene, Source
from ..scene.settings import ENGINE_EXCUSES
from .baseline import excuse_known, read_baseline
from .report import FileReport
from .run import checking

_OFF_AT_ZERO = {"gaps": "gap", "steps": "step"}
_RIVALS = {"mirror": ("rotation",), "rotation": ("mirror", "quadrants"), "diff": ("fix",)}
_ORIGIN = (0.0, 0.0, 0.0)


class Request(NamedTuple):
    values: Mapping[str, Any] = MappingProxyType({})
    """By flag, as each key's `read` gives them. Only what was asked is there."""
    source: Path | None = None
    """The settings file that it follows."""

    def overridden(self, values: Mapping[str, Any]) -> "Request":
        beaten = {rival for flag in values if values[flag] for rival in _RIVALS.get(flag, ())}
        kept = {flag: value for flag, value in self.values.items() if flag not in beaten}
        return self._replace(values={**kept, **values})

    @property
    def reading(self) -> dict[str, Any]:
        """The fields of `ReadOptions` that were asked for."""
        given = self.values
        words = {key: given[key].upper() for key in ("space", "plane", "colliders") if key in given}
        others = (key for key in ("layers", "plain-tiles") if key in given)
        return words | {key.replace("-", "_"): given[key] for key in others}

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.reading, finds_solid_layers=True)

    def checking(self, scene: Scene, path: str = "") -> Steps[FileReport]:
        """Check Level as asked, less what the baseline knows."""
        report = yield from checking(self.applied_to(scene), path)
        if baseline := self.values.get("baseline"):
            excuse_known(report, read_baseline(baseline), baseline)
        return report

    def applied_to(self, scene: Scene) -> Scene:
        given, settings = self.values, scene.settings
        options = (option for rule in RULES.values() for option in rule.options)
        changes = {option.key: given[option.flag] for option in options if option.flag in given}
        off = {code for flag, code in _OFF_AT_ZERO.items() if given.get(flag) == 0}
        changes["ignore"] = settings.ignore.union(off, given.get("ignore", ()))
        changes["ignore_objects"] = (*settings.ignore_objects, *given.get("ignore-objects", ()))
        changes["strict"] = given.get("strict", settings.strict)
        if given.get("all-pairs"):
            changes |= {"all_pairs": True, **dict.fromkeys(ENGINE_EXCUSES, False)}
        if symmetry := self.symmetry(scene):
            tolerance = given.get("tolerance", settings.symmetry_tolerance)
            changes["symmetry"] = symmetry
            changes["symmetry_tolerance"] = given.get("symmetry-tolerance", tolerance)
            changes |= {"forward": given.get("forward", "").upper(), "teams": given.get("team")}
        return scene.with_settings({key: v for key, v in changes.items() if v not in (None, "")})

    def symmetry(self, scene: Scene) -> Symmetry | None:
        """Raises for keys that make no symmetry together."""
        given = self.values
        if "mirror" in given and "rotation" in given:
            raise ParseError("give either --mirror or --rotation, and not both")
        if given.get("quadrants") and "mirror" not in given:
            raise ParseError("--quadrants needs --mirror")
        if "mirror" not in given and "rotation" not in given:
            return None
        is_y_up = scene.source is Source.GODOT and scene.is_solid
        axis = given.get("axis", (0, 1, 0) if is_y_up else (0, 0, 1))
        point = given.get("point", scene.middle or _ORIGIN)
        if "rotation" in given:
            return symmetry_of("ROTATION", given["rotation"], _ORIGIN, axis, point)
        parts = 4 if given.get("quadrants") else 2
        return symmetry_of("MIRROR", parts, given["mirror"], axis, point)
