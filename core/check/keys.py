"""What a user may ask of a check. Each key is a long flag of `check`, and a key of its file."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from ..errors import ParseError
from ..maths.linalg import Vec3
from ..rules.registry import CODES, RULES

Value = bool | int | float | str | Path | Vec3 | tuple[str, ...] | tuple[tuple[str, ...], ...]
REPORT_FORMATS = ("text", "json", "junit", "github", "html")


class Key(NamedTuple):
    flag: str
    read: Callable[[object], Value]
    """From what was typed or stored. Raises `ParseError`."""
    help: str
    metavar: str = ""


def misspelt(word: str, what: str, known: Iterable[str]) -> ParseError:
    nearest = get_close_matches(word.lower(), known, 1, 0)[0]
    return ParseError(f'there is no {what} "{word:.60}"; did you mean "{nearest}"?')


def switch(value: object) -> bool:
    if (word := str(value).strip().lower()) not in ("true", "false"):
        raise ParseError(f"expected true or false, not {value!r:.40}")
    return word == "true"


def _number(value: object) -> float:
    try:
        if isfinite(number := float(str(value).replace("−", "-"))):
            return number
    except ValueError:
        pass
    raise ParseError(f"expected a number such as 0.5, not {value!r:.40}")


def length(value: object) -> float:
    if (number := _number(value)) < 0:
        raise ParseError(f"expected a number, zero or more, not {value!r:.40}")
    return number


def whole_number(value: object) -> int:
    if not ((number := _number(value)).is_integer() and number > 0):
        raise ParseError(f"expected a whole number above zero, not {value!r:.40}")
    return int(number)


def vector(value: object) -> Vec3:
    parts = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or len(parts) != 3:
        raise ParseError(f"expected three numbers, such as [1, 0, 0], not {value!r:.40}")
    return _number(parts[0]), _number(parts[1]), _number(parts[2])


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ParseError(f"expected some text in quotes, not {value!r:.40}")
    return value


def patterns(value: object) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list | tuple) else [value]))


def codes(value: object) -> tuple[str, ...]:
    words = [word for text in patterns(value) for word in text.replace(",", " ").split()]
    chosen = tuple(word.lower().replace("-", "_") for word in words)
    for word, code in zip(words, chosen, strict=True):
        if code not in CODES:
            raise misspelt(word, "code", CODES)
    return chosen


def word_pairs(value: object) -> tuple[tuple[str, ...], ...]:
    is_several = isinstance(value, list) and all(isinstance(pair, list) for pair in value)
    pairs = tuple(map(patterns, value if isinstance(value, list) and is_several else [value]))
    if any(len(pair) != 2 for pair in pairs):
        raise ParseError(f'expected pairs of words, such as [["Red", "Blue"]], not {value!r:.40}')
    return pairs


def file_path(value: object) -> Path:
    return Path(_text(value))


def _choice(flag: str, help: str, *choices: str) -> Key:
    def read(value: object) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise misspelt(str(value), "choice", choices)
        return word

    return Key(flag, read, help, "|".join(choices))


SPACE = _choice("space", "on a plane, or in 3D", "flat", "solid")
LEVEL_KEYS = (
    _choice("plane", "the plane to check on, in 2D", "xy", "xz", "yz"),
    _choice("colliders", "which objects count", "marked", "all", "physics"),
    Key("layers", patterns, "only these layers collide; * and ? are wildcards", "PATTERN"),
    Key("plain-tiles", switch, "on chosen Tiled layers, count tiles that have no shapes"),
    Key("all-pairs", switch, "list every overlap: of one body's shapes, areas, any masks"),
    *{
        option.flag: Key(option.flag, length, f"{option.label.lower()}: {option.help}", "LENGTH")
        for rule in RULES.values()
        for option in rule.options
    }.values(),
)
VERDICT_KEYS = (
    Key("strict", switch, "make notes errors"),
    Key("ignore", codes, f"switch off: {', '.join(CODES)}", "CODE,..."),
    Key("ignore-objects", patterns, "excuse these objects, with all below them", "PATTERN"),
    Key("exclude", patterns, "pass over these files or folders", "PATTERN"),
    Key("baseline", file_path, "fail only on findings that are not in this file", "JSON"),
)
SYMMETRY_KEYS = (
    Key("mirror", vector, "across the plane with this normal"),
    Key("rotation", whole_number, "in this many turned parts", "COUNT"),
    Key("quadrants", switch, "with --mirror: also across a second plane"),
    Key("point", vector, "on the plane or the axis; the origin, or a Tiled map's middle"),
    Key("axis", vector, "that parts turn about or meet in; upwards by default"),
    Key("symmetry-tolerance", length, "how far off a counterpart may be", "LENGTH"),
    _choice("forward", "the axis that markers face along", "x", "y"),
    Key("team", word_pairs, "two words that swap in the names of counterparts"),
)
RUN_KEYS = (
    Key("fix", switch, "make the safe fixes in Godot scenes and Tiled maps"),
    Key("diff", switch, "print what --fix would change, and change nothing"),
    _choice("format", "of the report", *REPORT_FORMATS),
    Key("output", file_path, "write the report here instead of printing it", "OUT"),
    Key("verbose", switch, "list every note, and all that was not checked"),
    Key("svg", file_path, "also draw a map of each level", "OUT"),
    Key("write-baseline", file_path, "record today's findings as known", "JSON"),
    Key("jobs", whole_number, "files to check at once; one for each core by default", "N"),
)
"""These hold for a whole run, and the others level by level."""

KEYS = {key.flag: key for key in (SPACE, *LEVEL_KEYS, *VERDICT_KEYS, *SYMMETRY_KEYS, *RUN_KEYS)}
