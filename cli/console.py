"""Our own output, kept apart from Blender's chatter, and the exit statuses."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from types import ModuleType
from typing import TextIO

from ..core.errors import SpiritLevelError
from ..core.wording import printable

CLEAN, FINDINGS, COULD_NOT = 0, 1, 2
_USUAL_COLUMNS = 80


class NoBlenderError(SpiritLevelError):
    """Work that needs Blender, in a Python that has none."""


class Console:
    def __init__(self, is_quiet: bool = False) -> None:
        """A quiet one shows no progress."""
        self._is_quiet = is_quiet
        self.out: TextIO = sys.stdout
        self.err: TextIO = sys.stderr
        self._diverted = False
        self._label = ""
        self._outputs: dict[Path, tuple[int, int] | None] = {}

    def watch(self, outputs: Iterable[Path]) -> None:
        """So that an interruption can say which of them were written."""
        self._outputs |= {path: _stamp(path) for path in outputs}

    def written(self) -> list[Path]:
        return [path for path, stamp in self._outputs.items() if _stamp(path) != stamp]

    @property
    def has_colour(self) -> bool:
        """As no-color.org and force-color.org ask."""
        if os.environ.get("NO_COLOR") or os.environ.get("FORCE_COLOR"):
            return not os.environ.get("NO_COLOR")
        # The old console of Windows would print the codes themselves.
        understands = os.name != "nt" or {"WT_SESSION", "TERM_PROGRAM", "TERM"} & set(os.environ)
        return self.out.isatty() and bool(understands) and os.environ.get("TERM") != "dumb"

    def write(self, text: str) -> None:
        self.progress("")
        with suppress(BrokenPipeError):
            self.out.write(_encodable(text, self.out))

    def complain(self, message: str) -> None:
        self.progress("")
        self.err.write(_encodable(f"spirit-level: {printable(message)}\n", self.err))

    def progress(self, label: str) -> None:
        """Says what is being worked on. An empty label clears the line."""
        self._label = printable(label)
        self._show(self._label)

    def share_done(self, share: float) -> None:
        """Of what `progress` named last."""
        self._show(f"{share:4.0%} {self._label}")

    def _show(self, line: str) -> None:
        """On a terminal only, where each line overwrites the last and so must not wrap."""
        if self.err.isatty() and not self._is_quiet:
            width = _columns(self.err) - 1
            self.err.write(f"\r{_encodable(line, self.err):<{width}.{width}}\r")
            self.err.flush()

    def flush(self) -> None:
        for stream in (self.out, self.err):
            with suppress(OSError):
                stream.flush()

    @contextmanager
    def blender(self) -> Iterator[ModuleType]:
        """The module that handles scene files, with whatever Blender prints thrown away."""
        self.flush()
        if not self._diverted:
            # For good: Blender's C library may hold its output back until the process ends.
            self.out = _second_stream(1, sys.stdout)
            _silence(1)
            self._diverted = True
        real_errors, self.err = self.err, _second_stream(2, self.err)
        _silence(2)
        try:
            try:
                import bpy  # noqa: F401
            except ImportError as error:
                raise NoBlenderError(_no_blender(error)) from None
            from . import scenes

            # On Windows, Python's own streams fail once their descriptors are no console.
            with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
                yield scenes
        finally:
            self.err.flush()
            os.dup2(self.err.fileno(), 2)
            self.err.close()
            self.err = real_errors


def _stamp(path: Path) -> tuple[int, int] | None:
    """Changes whenever the file is replaced."""
    with suppress(OSError):
        return (path.stat().st_ino, path.stat().st_mtime_ns) if path.is_file() else None


def _no_blender(error: ImportError) -> str:
    install = "install Spirit Level with its `blender` extra"
    if sys.version_info[:2] not in ((3, 11), (3, 13)):
        ours = "{}.{}".format(*sys.version_info)
        install += f" on Python 3.11 (Blender 4) or 3.13 (Blender 5), as none is built for {ours}"
    remedy = f"{install}, or run `blender --command spirit_level`"
    return f"it needs Blender ({error}); {remedy}"


def _columns(terminal: TextIO) -> int:
    with suppress(OSError):
        return os.get_terminal_size(terminal.fileno()).columns or _USUAL_COLUMNS
    return _USUAL_COLUMNS


def _second_stream(descriptor: int, like: TextIO) -> TextIO:
    """Python writes to a Windows console through its Unicode calls, which take UTF-8."""
    console = os.name == "nt" and os.isatty(descriptor)
    return os.fdopen(os.dup(descriptor), "w", encoding="utf-8" if console else like.encoding)


def _silence(descriptor: int) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, descriptor)
    os.close(nowhere)


def _encodable(text: str, stream: TextIO) -> str:
    encoding = stream.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
