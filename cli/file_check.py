"""Checking one file, of any kind."""

import re
from argparse import Namespace
from pathlib import Path

from ..core.check.report import FileReport
from ..core.check.run import checking
from ..core.errors import ParseError, SpiritLevelError
from ..core.formats.godot.resources import TEXT_SUFFIXES, project_root
from ..core.formats.options import NotALevelError
from ..core.formats.text_files import read_text
from ..core.progress import finish
from .console import Console
from .inputs import SCENE_SUFFIXES, check_scene_path, level_in, overrides_of, read_options_of
from .symmetry import add_asymmetries, symmetry_to_check

NO_COLLIDERS = "no collider was found"
_SCENE_REMEDY = (
    "; mark some, or pass --colliders all or physics; --ignore overlap checks transforms alone"
)
TILED_REMEDY = "; if a Tiled map's tiles have no shapes, name its solid layers with --layers"


def check_file(path: Path, arguments: Namespace, console: Console) -> FileReport | None:
    """None for a file that only the search of a folder found, and that is no level."""
    is_named = path in arguments.files
    try:
        report = _report(path, arguments, console)
    except SpiritLevelError as error:
        if not is_named and (isinstance(error, NotALevelError) or _is_other_json(path)):
            return None
        return FileReport(str(path), error=str(error))
    except Exception as error:  # One odd file must not cost the others their check.
        return FileReport(str(path), error=f"the check failed ({error!r}); please report it")
    is_scene = path.suffix.lower() in SCENE_SUFFIXES
    # A scene's symmetry is that of all its objects, so it needs no colliders.
    if report.has_no_colliders and not (is_scene and symmetry_to_check(arguments)):
        is_art = is_scene and not report.findings and project_root(path)
        if not is_named and (report.y_down or is_art):
            return None  # Most scenes of a game's project are menus, effects and models.
        is_map = report.y_down and path.suffix.lower() not in TEXT_SUFFIXES
        remedy = _SCENE_REMEDY if is_scene else TILED_REMEDY * (is_map and not arguments.layers)
        report.error = "" if "overlap" in arguments.ignore else NO_COLLIDERS + remedy
    report.findings = [f for f in report.findings if f.code not in arguments.ignore]
    return report


def _report(path: Path, arguments: Namespace, console: Console) -> FileReport:
    overrides = overrides_of(arguments)
    if path.suffix.lower() in SCENE_SUFFIXES:
        check_scene_path(path)

        def complete(report: FileReport) -> None:
            add_asymmetries(_on_layers(report, arguments), arguments, None)

        with console.blender() as scenes:
            return scenes.check_file(path, overrides, console.share_done, complete)
    level = level_in(path, arguments)
    report = finish(checking(level, str(path)), console.share_done)
    add_asymmetries(report, arguments, level)
    if overrides.get("space") == "SOLID":
        report.warnings.append("it holds 2D shapes, so it is checked flat")
    return report


def _on_layers(report: FileReport, arguments: Namespace) -> FileReport:
    report.colliders = read_options_of(arguments).chosen(report.colliders)
    layers = {collider.layer for collider in report.colliders}
    report.findings = [f for f in report.findings if all(c.layer in layers for c in f.pair)]
    return report


def _is_other_json(path: Path) -> bool:
    """Such as a tool's settings with comments. One that is cut short may have been a level."""
    try:
        text = read_text(path).rstrip() if path.suffix.lower() == ".json" else ""
    except ParseError:
        return False
    return text.endswith(("}", "]")) and not re.search("colliders|tilewidth", text, re.IGNORECASE)
