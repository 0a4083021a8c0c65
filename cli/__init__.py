"""The command line: one program behind `spirit-level` and `blender --command spirit_level`."""

import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..core.errors import SpiritLevelError
from .arguments import build_parser
from .console import COULD_NOT, Console


def main(argv: Sequence[str]) -> int:
    """The exit status. Once a scene file is opened, standard output stays closed to Blender."""
    try:
        arguments = build_parser().parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    console = Console()
    outputs = [getattr(arguments, key, None) for key in ("output", "svg", "write_baseline")]
    before = {path: _stamp(path) for path in outputs if path}
    try:
        return arguments.command(arguments, console)
    except SpiritLevelError as error:
        console.complain(str(error))
    except OSError as error:
        console.complain(
            f"cannot write {error.filename or 'the output'}: {error.strerror or error}"
        )
    except KeyboardInterrupt:
        written = ", ".join(str(path) for path, stamp in before.items() if _stamp(path) != stamp)
        console.complain(
            f"interrupted after writing {written}, whole"
            if written
            else "interrupted; no file was changed"
        )
    except Exception:
        # Python's own status for a crash is 1, which a pipeline would read as "findings".
        console.err.write(traceback.format_exc())
    finally:
        console.flush()
    return COULD_NOT


def _stamp(path: Path) -> tuple[int, int] | None:
    """Changes whenever the file is replaced."""
    with suppress(OSError):
        return (path.stat().st_ino, path.stat().st_mtime_ns) if path.is_file() else None


def run() -> None:
    status = main(sys.argv[1:])
    if "bpy" in sys.modules:
        os._exit(status)  # Blender 4.2 crashes while Python shuts down after a glTF export.
    sys.exit(status)
