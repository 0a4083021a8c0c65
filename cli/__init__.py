"""The command line: one program behind `spirit-level` and `blender --command spirit_level`."""

import gc
import os
import sys
import traceback
from collections.abc import Sequence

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
    console.watch(filter(None, outputs))
    try:
        return arguments.command(arguments, console)
    except SpiritLevelError as error:
        console.complain(str(error))
    except OSError as error:
        console.complain(
            f"cannot write {error.filename or 'the output'}: {error.strerror or error}"
        )
    except KeyboardInterrupt:
        written = ", ".join(map(str, console.written()))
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


def run() -> None:
    status = main(sys.argv[1:])
    if "bpy" in sys.modules:
        os._exit(status)  # Blender 4.2 crashes while Python shuts down after a glTF export.
    gc.freeze()  # Or Python would take every parsed document apart on its way out.
    sys.exit(status)
