"""From pasted text to a transform in Blender's space. Text is matched, never executed."""

from typing import NamedTuple

from ..errors import ChoiceNeededError, GeometryError, ParseError, SpiritLevelError
from ..maths.engines import Engine, engine_named
from ..maths.linalg import Matrix, Vec3, as_affine
from ..maths.rotations import NO_ROTATION
from ..maths.trs import compose
from .numbers import cleaned
from .readers import READERS, Reading, bare_numbers

PARTS = ("translation", "rotation", "scale")
SET_FORMAT = "spirit_level.transforms"


class Pasted(NamedTuple):
    engine: Engine
    matrix: Matrix
    """In Blender's space, with the parts that the text leaves out at their identity."""
    parts: tuple[str, ...]
    scale: Vec3 | None
    """Along Blender's axes with the text's own signs, if it states a scale."""
    scale_is_local: bool
    absent: tuple[tuple[str, int], ...] = ()
    """Single components that the text leaves out of a part, each by its axis in Blender."""


def parse_transform(text: str, convention: str | None = None, *, part: str | None = None) -> Matrix:
    """The matrix in Blender's space. None detects the convention from the text.

    Bare numbers need `convention`, and a lone vector needs `part`: "translation", "rotation"
    or "scale". Without them the result would be a guess, so `AmbiguousTextError` is raised.
    """
    return read_pasted(text, convention, part).matrix


def read_pasted(text: str, convention: str | None, part: str | None) -> Pasted:
    engine = None if convention is None else engine_named(convention)
    if part is not None and part not in PARTS:
        raise SpiritLevelError(f"the part is one of {', '.join(PARTS)}, not {part!r:.40}")
    text = cleaned(text)
    if f'"{SET_FORMAT}"' in text:
        raise ParseError("the text holds transforms by object name; give it to Paste Transform")
    reading = next(filter(None, (reader(text) for reader in READERS)), None)
    reading = reading or bare_numbers(text, engine)
    if engine and engine.axes != reading.engine.axes:
        raise ParseError(f"the text is in {reading.engine.label}'s form, not {engine.label}'s")
    if vector := reading.vector:
        if part is None:
            raise ChoiceNeededError(
                "a lone vector could be a translation, a rotation or a scale; choose the part"
            )
        value = reading.engine.rotation_from_euler(vector) if part == "rotation" else vector
        reading = reading._replace(**{part: value})
    elif (
        part
        and part != "rotation"
        and reading.rotation
        and not (reading.translation or reading.scale)
    ):
        raise ParseError(
            f"the text is a rotation, and cannot be the {part}; "
            "if its numbers have thousands separators, take those out"
        )
    return in_blender_space(reading)


def in_blender_space(reading: Reading) -> Pasted:
    engine, scale = reading.engine, reading.scale
    try:
        matrix = (
            as_affine(reading.matrix)
            if reading.matrix
            else compose(
                reading.translation or (0, 0, 0),
                reading.rotation or NO_ROTATION,
                scale or (1, 1, 1),
            )
        )
    except GeometryError as error:
        raise ParseError(str(error)) from None
    return Pasted(
        engine,
        engine.to_blender(matrix),
        tuple(part for part in PARTS if reading.matrix or getattr(reading, part)),
        engine.scale_to_blender(scale) if scale else None,
        reading.scale_is_local,
        tuple((part, engine.blender_axis(axis)) for part, axis in reading.absent),
    )
