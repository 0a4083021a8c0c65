"""A level on its way to a file: put in the format's axes, merged, cut, and written."""

from pathlib import Path
from statistics import median

from ..collector import collector_paused
from ..errors import SpiritLevelError
from ..rules.pairs import collider_order
from ..scene.scene import Scene
from ..wording import counted
from .conversion import in_pixels
from .list_writer import LIST_WRITER
from .merging import convex_level, holeless_level, merged_level
from .output_files import check_output
from .table import FORMATS
from .writing import WriteOptions, Writer, Written

WRITERS = {row.suffixes[0]: row.write for row in FORMATS if row.write}

# Pixels. Godot keeps bodies 0.08 apart, so colliders smaller than this play badly.
_TINY = 4.0


def writer_for(path: Path, overwrite: bool) -> Writer:
    """Refuses a path that must not be written. A device, or plain text, gets a list."""
    suffix = path.suffix.lower()
    writer = LIST_WRITER if suffix in ("", ".txt") else WRITERS.get(suffix)
    if writer or path.exists():
        check_output(path, (writer or LIST_WRITER).kind, overwrite)
    if writer is None:
        kinds = ", ".join(f"{row.name} ({row.suffixes[0]})" for row in FORMATS if row.write)
        raise SpiritLevelError(f"{path} is named as none of the kinds that are written: {kinds}")
    return writer


@collector_paused()
def prepared(level: Scene, options: WriteOptions, for_engine: bool) -> Scene:
    """With the shapes that are written, in an order that does not depend on the level's."""
    if options.convex and options.convex < 3:
        raise SpiritLevelError(f"a convex piece needs 3 corners or more, not {options.convex}")
    level = _in_order(in_pixels(level, options.scale) if for_engine else level)
    if options.merge:
        level = _in_order(merged_level(level))
    if options.convex:
        return convex_level(level, options.convex)
    return holeless_level(level) if for_engine else level


@collector_paused()
def exported(level: Scene, writer: Writer, options: WriteOptions) -> Written:
    return writer.write(prepared(level, options, writer.for_engine), options)


def export_warnings(level: Scene, writer: Writer, options: WriteOptions) -> list[str]:
    """What a flat format in pixels does to the level as a whole."""
    if level.y_down or not writer.for_engine:
        return []
    warnings = []
    if 0 < (usual := median(c.size for c in level.colliders) * options.scale) < _TINY:
        warnings.append(
            f"most colliders are only {usual:.2g} pixels across; choose more pixels per unit"
        )
    deep = [collider for collider in level.colliders if collider.span]
    if level.settings.ignore_apart and deep:
        back = min(deep, key=lambda collider: max(collider.span or ()))
        front = max(deep, key=lambda collider: min(collider.span or ()))
        if level.settings.apart_in_depth(back, front):
            warnings.append(
                f'the file has no depth, so colliders such as "{back.label}" and "{front.label}" '
                "are no longer apart; export each floor by itself"
            )
    return warnings


def export_summary(level: Scene, written: Written, path: object) -> str:
    count = len(level.colliders)
    shapes = f" as {counted(written.shapes, 'shape')}" if written.shapes != count else ""
    return f"Wrote {counted(count, 'collider')}{shapes} to {path}"


def _in_order(level: Scene) -> Scene:
    """Lists may repeat a name, so the place decides among equals."""
    ordered = sorted(level.colliders, key=lambda c: (collider_order(c), c.shape.bounds))
    return level._replace(colliders=ordered)
