"""Reading text and JSON, within the limits."""

import json
from pathlib import Path
from typing import Any

from .errors import ParseError

MAX_NESTING = 32
MAX_FILE_BYTES = 200_000_000

_LFS_POINTER = b"version https://git-lfs."


class NotTextError(ParseError):
    """A file whose bytes are not valid text."""


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise ParseError(f"the file is over the limit of {limit // 1_000_000} MB")
        data = path.read_bytes()
    except FileNotFoundError:
        raise ParseError("there is no such file; check the path") from None
    except OSError as error:
        raise ParseError(f"the file cannot be opened: {error.strerror}") from None
    refuse_lfs_pointer(data)
    return data


def refuse_lfs_pointer(head: bytes) -> None:
    if head.startswith(_LFS_POINTER):
        raise ParseError("it is only a pointer to a file in Git LFS; run `git lfs pull`")


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return decoded(read_bytes(path, limit))


def decoded(data: bytes, errors: str = "strict") -> str:
    try:
        return data.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        raise _not_text(error) from None


def _not_text(error: UnicodeDecodeError) -> NotTextError:
    line = error.object.count(b"\n", 0, error.start) + 1
    where = f"byte 0x{error.object[error.start]:02X} on line {line}"
    return NotTextError(f"it is not valid {error.encoding.upper()} ({where}); save it as UTF-8")


def parse_json(source: str | bytes) -> Any:
    """Given bytes, the parser also takes UTF-16, which PowerShell's `>` writes."""
    if isinstance(source, str):
        source = source.lstrip("\ufeff")
    if not source.strip():
        raise ParseError("the file is empty; save it again")
    try:
        return json.loads(source)
    except UnicodeDecodeError as error:
        raise _not_text(error) from None
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        hint = "it may be cut short, or hold a comment, a trailing comma or a merge conflict"
        raise ParseError(f"not valid JSON ({str(error)[:120]}); {hint}") from None


def too_deep() -> ParseError:
    return ParseError(f"the JSON is nested deeper than the limit of {MAX_NESTING} levels")


def check_version(document: dict[str, Any], supported: int) -> None:
    version = document.get("version", supported)
    if type(version) is int and version > supported:
        raise ParseError(f"its format version is {version}; update Spirit Level to read it")
