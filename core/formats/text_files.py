"""Reading text and JSON as people save them."""

import codecs
import json
import re
from pathlib import Path
from typing import Any

from ..errors import ParseError

MAX_NESTING = 32
MAX_FILE_BYTES = 200_000_000

_LFS_POINTER = b"version https://git-lfs."
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_NOT_BRACKETS = re.compile(r"[^\[\]{}]+")


class NotTextError(ParseError):
    """A file whose bytes are no text in the encoding that they announce."""


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise ParseError(f"the file is over the limit of {limit // 1_000_000} MB")
        data = path.read_bytes()
    except FileNotFoundError:
        raise ParseError("there is no such file; check the path") from None
    except OSError as error:
        raise ParseError(f"the file cannot be opened: {error.strerror}") from None
    if data.startswith(_LFS_POINTER):
        raise ParseError("it is only a pointer to a file in Git LFS; run `git lfs pull`")
    return decoded(data)


def decoded(data: bytes, errors: str = "strict") -> str:
    # Without a byte-order mark, the zero bytes around a first ASCII character give UTF-16 away.
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding, errors)
    except UnicodeDecodeError:
        if encoding != "utf-8" or data.startswith(codecs.BOM_UTF8):
            raise NotTextError(f"the file is not valid {encoding}; save it again") from None
        return data.decode("cp1252", "replace")


def parse_json(text: str) -> Any:
    text = text.lstrip("\ufeff")
    if not text.strip():
        raise ParseError("the file is empty; save it again")
    too_deep = ParseError(f"the JSON is nested deeper than the limit of {MAX_NESTING} levels")
    try:
        document = json.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        hint = "it may be cut short, or hold a comment or a trailing comma"
        raise ParseError(f"not valid JSON ({str(error)[:120]}); {hint}") from None
    brackets = _NOT_BRACKETS.sub("", _JSON_STRING.sub("", text))
    brackets = brackets.replace("{", "[").replace("}", "]")
    for _ in range(MAX_NESTING):
        brackets = brackets.replace("[]", "")
    if brackets:
        raise too_deep
    return document


def check_version(document: dict[str, Any], supported: int) -> None:
    version = document.get("version", supported)
    if type(version) is int and version > supported:
        raise ParseError(f"its format version is {version}; update Spirit Level to read it")
