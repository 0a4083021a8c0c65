"""Values as Godot writes them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..syntax import Call

Value = Call | float | str
"""Of a property that an edit sets. A `Call` holds numbers, and text is written as it is."""

STRING = r'"(?:[^"\\]++|\\.)*+"'
# As a share of a number. It is what 32 bits resolve, so that 3.9999998 is written as 4.
_ROUNDING = 1.2e-7
# What 64-bit arithmetic leaves of zero.
_NOISE = 1e-11
_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


@lru_cache(4096)
def shortest(value: float, slack: float = _ROUNDING) -> float:
    """The number of fewest digits within `slack`, as a share of the value."""
    if abs(value) < _NOISE:
        return 0.0
    for digits in range(1, 9):
        if abs((rounded := float(f"{value:.{digits}g}")) - value) <= slack * abs(value):
            return rounded
    return value


def _number_text(value: float) -> str:
    return repr(shortest(value)).removesuffix(".0")


def numbers_text(numbers: Sequence[float], old: str = "") -> str:
    """A number that is as it was in the `old` text keeps its spelling."""
    if len(written := _NUMBER.findall(old)) != len(numbers):
        return ", ".join(map(_number_text, numbers))
    return ", ".join(
        text if _is_same(float(text), number) else _number_text(number)
        for text, number in zip(written, numbers, strict=True)
    )


def value_text(value: Value, old: str = "") -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Call):
        return f"{value.name}({numbers_text(value.arguments, old)})"
    text = numbers_text([value], old)
    return f"{text}.0" if type(value) is float and text.lstrip("-").isdigit() else text


def vector(numbers: Sequence[float]) -> Call:
    return Call(f"Vector{len(numbers)}", list(numbers))


def packed(points: Iterable[Sequence[float]], width: int) -> Call:
    return Call(f"PackedVector{width}Array", [n for point in points for n in point[:width]])


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def numbers_of(value: object) -> list[float]:
    if isinstance(value, Call):
        return value.arguments
    return [value] if isinstance(value, int | float) else []


def is_same(a: object, b: object) -> bool:
    """Whether two values would be written alike."""
    if isinstance(b, str):
        return False
    first, second = numbers_of(a), numbers_of(b)
    return len(first) == len(second) and all(map(_is_same, first, second))


def _is_same(a: float, b: float) -> bool:
    return abs(a - b) <= _ROUNDING * abs(b) + _NOISE
