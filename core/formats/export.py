"""A level on its way to a file: put in the format's axes, merged, cut, and written."""

from pathlib import Path
from statistics import median

from ..collector import collector_paused
from ..errors import SpiritLevelError
from ..level.check import collider_order
from ..level.merging import convex_level, holeless_level, merged_level
from ..level.model import Level
from ..output_files import check_output
from ..reports.plain import counted
from .conversion import in_pixels
from .list_writer import LIST_WRITER
from .table import FORMATS
from .writing import WriteOptions, Writer, Written

WRITERS = {row.suffixes[0]: row.write for row in FORMATS if row.write}

# Pixels. Godot keeps bodies 0.08 apart, so colliders smaller than this play badly.
_TINY = 4.0


def writer_for(path: Path, overwrite: bool) -> Writer:
    """Refuses a path that must not be written. One with no suffix, as a device, gets a list."""
    writer = WRITERS.get(path.suffix.lower()) if path.suffix else LIST_WRITER
    if writer or path.exists():
        check_output(path, (writer or LIST_WRITER).kind, overwrite)
    if writer is None:
        kinds = ", ".join(f"{row.name} ({row.suffixes[0]})" for row in FORMATS if row.write)
        raise SpiritLevelError(f"{path} is named as none of the kinds that are written: {kinds}")
    return writer


@collector_paused()
def prepared(level: Level, options: WriteOptions, for_engine: bool) -> Level:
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
def exported(level: Level, writer: Writer, options: WriteOptions) -> Written:
    return writer.write(prepared(level, options, writer.for_engine), options)


def scale_hint(level: Level, writer: Writer, options: WriteOptions) -> str:
    """Where a level in metres is about to become a speck of a few pixels."""
    if level.y_down or not writer.for_engine:
        return ""
    usual = median(collider.size for collider in level.colliders) * options.scale
    hint = f"most colliders are only {usual:.2g} pixels across; choose more pixels per unit"
    return hint if 0 < usual < _TINY else ""


def export_summary(level: Level, written: Written, path: object) -> str:
    count = len(level.colliders)
    shapes = f" as {counted(written.shapes, 'shape')}" if written.shapes != count else ""
    return f"Wrote {counted(count, 'collider')}{shapes} to {path}"


def _in_order(level: Level) -> Level:
    """Lists may repeat a name, so the place decides among equals."""
    ordered = sorted(level.colliders, key=lambda c: (collider_order(c), c.shape.bounds))
    return level._replace(colliders=ordered)
