"""One reader for each text form. A reader returns None for text that is not its own."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..errors import AmbiguousTextError, ChoiceNeededError, ParseError
from ..maths.engines import BLENDER, GLTF, GODOT, THREEJS, UNITY, UNREAL, Engine
from ..maths.linalg import IDENTITY, Matrix, from_columns, transpose
from ..maths.rotations import NO_ROTATION, euler_to_quaternion
from ..maths.trs import decompose_affine, with_signs
from ..text_files import parse_json
from .numbers import bracketed, named_numbers, number_list, only_match


class Reading(NamedTuple):
    """What a text says, in its engine's own space. A part that it leaves out is None."""

    engine: Engine
    matrix: Matrix | None = None
    translation: Sequence[float] | None = None
    rotation: Sequence[float] | None = None
    """A quaternion with w first."""
    scale: Sequence[float] | None = None
    vector: Sequence[float] | None = None
    """Three numbers that could be any part."""
    scale_is_local: bool = False
    absent: tuple[tuple[str, int], ...] = ()
    """Single components that it leaves out, each as its part and its axis."""


def rows_of(values: Sequence[float]) -> Matrix:
    return tuple(tuple(values[start : start + 4]) for start in (0, 4, 8, 12))


def _fields(opening: str, names: Sequence[str], text: str, what: str) -> list[float] | None:
    inside = bracketed(opening, text)
    return None if inside is None else named_numbers(inside, names, what)


def _list(opening: str, count: int, text: str, what: str) -> list[float] | None:
    inside = bracketed(opening, text)
    return None if inside is None else number_list(inside, (count,), what)


def _parts(engine: Engine, *parts: Sequence[float] | None) -> Reading | None:
    translation, rotation, scale = parts
    return Reading(engine, None, translation, rotation, scale) if any(parts) else None


def blender_matrix(text: str) -> Reading | None:
    printed = only_match(r"<Matrix \dx\d([^<>]*+)>", text)
    inside = printed[1] if printed else bracketed(r"\bMatrix ?\(", text)
    if inside is None:
        return None
    return Reading(BLENDER, rows_of(number_list(inside, (16,), "the Matrix")))


def blender_part(text: str) -> Reading | None:
    rotation = _fields(r"<Quaternion \(", "wxyz", text, "the Quaternion") or _list(
        r"\bQuaternion\(\(", 4, text, "the Quaternion"
    )
    angles = _fields(r"<Euler \(", "xyz", text, "the Euler") or _list(
        r"\bEuler\(\(", 3, text, "the Euler"
    )
    if angles:
        order = re.search(r"['\"](XYZ|XZY|YXZ|YZX|ZXY|ZYX)['\"]", text)
        rotation = euler_to_quaternion(angles, order[1] if order else "XYZ")
    vector = _list(r"\bVector ?\(", 3, text, "the Vector")
    if vector and rotation:
        raise AmbiguousTextError("a Vector could be the location or the scale; paste each alone")
    return Reading(BLENDER, rotation=rotation, vector=vector) if rotation or vector else None


def unity_placement(text: str) -> Reading | None:
    inside = bracketed(r"TransformWorldPlacementJSON\s?:\s?\{", text)
    if inside is None:
        return None
    position, rotation, scale = (
        _fields(rf'"{key}"\s?:\s?\{{', names, inside, f"the {key}")
        for key, names in (("position", "xyz"), ("rotation", "wxyz"), ("scale", "xyz"))
    )
    if not (position and rotation and scale):
        raise ParseError("a world placement needs a position, a rotation and a scale")
    return Reading(UNITY, None, position, rotation, scale, scale_is_local=True)


def _refuse_several_targets(text: str) -> None:
    """A prefab instance lists the overrides of all its objects, each under that object's id."""
    entries = re.findall(
        r"target: ?\{([^{}]*+)\}\s?propertyPath: ?m_Local(?:Position|Rotation|Scale)\b", text
    )
    targets = {tuple(re.findall(r"(?:fileID|guid): ?([-\w]++)", entry)) for entry in entries}
    # An override beside a Transform's own line is another object's too.
    has_own = re.search(r"\bm_Local(?:Position|Rotation|Scale): ?\{", text)
    instances = len(re.findall(r"\bPrefabInstance:", text))
    if targets and (len(targets) > 1 or has_own or instances > 1):
        raise AmbiguousTextError("the text holds several transforms; copy just one")


def unity_scene(text: str) -> Reading | None:
    _refuse_several_targets(text)
    absent: list[tuple[str, int]] = []

    def part(key: str, names: str, name: str = "", default: int = 0) -> list[float] | None:
        # A prefab instance lists one component at a time, and only those that it overrides.
        pairs = re.findall(rf"propertyPath: ?{key}\.(\w)\svalue: ?(\S++)", text)
        if not pairs:
            return _fields(rf"\b{key}:\s?\{{", names, text, key)
        missing = [axis for axis in names if name and axis not in dict(pairs)]
        absent.extend((name, names.index(axis)) for axis in missing)
        pairs += [(axis, str(default)) for axis in missing]
        return named_numbers(" ".join(map("=".join, pairs)), names, key)

    reading = _parts(
        UNITY,
        part("m_LocalPosition", "xyz", "translation", 0),
        part("m_LocalRotation", "wxyz"),
        part("m_LocalScale", "xyz", "scale", 1),
    )
    return reading and reading._replace(absent=tuple(absent))


_GODOT_CONSTANTS = {
    r"Basis(\.IDENTITY|\(\))": "Vector3(1, 0, 0), Vector3(0, 1, 0), Vector3(0, 0, 1)",
    r"Vector3(\.ZERO|\(\))": "Vector3(0, 0, 0)",
    r"Vector3\.ONE": "Vector3(1, 1, 1)",
    r"Vector3\.RIGHT": "Vector3(1, 0, 0)",
    r"Vector3\.LEFT": "Vector3(-1, 0, 0)",
    r"Vector3\.UP": "Vector3(0, 1, 0)",
    r"Vector3\.DOWN": "Vector3(0, -1, 0)",
    r"Vector3\.BACK": "Vector3(0, 0, 1)",
    r"Vector3\.FORWARD": "Vector3(0, 0, -1)",
}


def godot_transform(text: str) -> Reading | None:
    if re.fullmatch(r"(.*= ?)?Transform(3D)?(\.IDENTITY|\(\));?", text):
        return Reading(GODOT, IDENTITY)
    inside = bracketed(r"\bTransform(?:3D)? ?\(", text)
    if inside is not None and re.search(rf"{re.escape(inside)}\)\s?(\.\w+\(|\*)", text):
        raise ParseError("the Transform3D is part of a calculation; print the result and copy that")
    if inside is None and "O:" in text:
        inside = bracketed(r"\[(?=\s?X: ?\()", text)
    # Godot 3 prints a dash between the basis and the origin.
    if inside is None and re.fullmatch(r"[-+\d.,eE\s]++", text) and text.count(" - ") == 1:
        inside = text.replace(" - ", " ")
    if inside is None:
        return None
    return Reading(GODOT, _godot_matrix(inside, 12, "the Transform3D"))


def godot_basis(text: str) -> Reading | None:
    """A rotation and a scale, which leaves the location as it is."""
    inside = "Basis()" if re.fullmatch(r"(.*= ?)?Basis(\.IDENTITY|\(\));?", text) else None
    inside = inside or bracketed(r"\bBasis ?\(", text)
    if inside is None and "Z:" in text:
        inside = bracketed(r"\[(?=\s?X: ?\()", text)
    if inside is None:
        return None
    parts = decompose_affine(_godot_matrix(inside, 9, "the Basis"))
    if parts.sheared:
        raise ParseError("the Basis is sheared; paste the whole Transform3D")
    parts = with_signs(parts, (-1, -1, -1)) if parts.mirrored else parts
    return Reading(GODOT, rotation=parts.rotation, scale=parts.scale)


def _godot_matrix(text: str, count: int, what: str) -> Matrix:
    """Vectors are its columns, but a run of bare numbers gives its basis by rows."""
    for pattern, numbers in _GODOT_CONSTANTS.items():
        text = re.sub(pattern, numbers, text)
    # A scene file may hold a Basis of nine bare numbers.
    by_columns = re.search(r"Vector3|[XYZ]:", text.partition("),")[0] if "Basis" in text else text)
    values = number_list(re.sub(r"Vector3|Basis|[XYZO]:", " ", text), (count,), what)
    axes = values[0:3], values[3:6], values[6:9]
    return from_columns(axes if by_columns else transpose(axes), values[9:] or (0, 0, 0))


def _unreal_rotation(text: str) -> Sequence[float]:
    if re.search(r"\bW ?=", text):
        return named_numbers(text, "WXYZ", "the rotation")
    if not re.search(r"\b(Pitch|P)\b", text):
        return UNREAL.unordered(number_list(text, (4,), "the rotation"))
    angles = named_numbers(text, ("Roll|R", "Pitch|P", "Yaw|Y"), "the rotation")
    return UNREAL.rotation_from_euler(angles)


def _unreal_vector(text: str, what: str) -> list[float]:
    return named_numbers(text, "XYZ", what) if "=" in text else number_list(text, (3,), what)


def unreal_labelled(text: str) -> Reading | None:
    """A transform property, a copied actor, a Blueprint print or the human-readable form."""

    def after(label: str) -> str | None:
        inside = bracketed(rf"\b(?:{label}) ?= ?\(", text)
        if inside is None and "Translation:" in text:
            rest = r"((?:(?!Translation|Rotation|Scale).)*+)"
            found = only_match(rf"\b(?:{label})\b:?{rest}", text)
            return found and found[1]
        return inside

    translation = after("Translation|RelativeLocation")
    rotation = after("Rotation|RelativeRotation")
    scale = after("Scale3D|RelativeScale3D|Scale")
    # A copied actor is whole, and leaves out whatever is at its default.
    whole = re.search(r"\bBegin (Actor|Object)\b", text)
    place, turn, size = ((0, 0, 0), NO_ROTATION, (1, 1, 1)) if whole else (None, None, None)
    return _parts(
        UNREAL,
        place if translation is None else _unreal_vector(translation, "the translation"),
        turn if rotation is None else _unreal_rotation(rotation),
        size if scale is None else _unreal_vector(scale, "the scale"),
    )


def unreal_bars(text: str) -> Reading | None:
    found = only_match(r"(?<!\S)([^\s|]++)\|([^\s|]++)\|([^\s|]++)(?!\S)", text)
    if found is None:
        return None
    translation, (pitch, yaw, roll), scale = (
        number_list(found[index], (3,), what)
        for index, what in enumerate(("the translation", "the rotation", "the scale"), 1)
    )
    return _parts(UNREAL, translation, UNREAL.rotation_from_euler((roll, pitch, yaw)), scale)


def unreal_fields(text: str) -> Reading | None:
    """Details-panel fields: one alone, or location, rotation and scale in that order."""
    fields = re.findall(r"\(\s?((?:X|Pitch|P|Yaw|Roll|R) ?=[^()]*+)\)", text)
    if not fields and re.match(r"(X|P|Pitch) ?=", text):
        fields = [text]
    turns = [bool(re.search(r"\b(Pitch|P|W) ?=", field)) for field in fields]
    if turns == [False]:
        return Reading(UNREAL, vector=_unreal_vector(fields[0], "the vector"))
    if turns == [True]:
        return Reading(UNREAL, rotation=_unreal_rotation(fields[0]))
    if turns == [False, True, False]:
        location = _unreal_vector(fields[0], "the location")
        scale = _unreal_vector(fields[2], "the scale")
        return _parts(UNREAL, location, _unreal_rotation(fields[1]), scale)
    if fields:
        raise AmbiguousTextError(
            "Unreal's Location and Scale look alike; paste one field, or all three in order"
        )
    return None


def three_object(text: str) -> Reading | None:
    """`toJSON()` of an object. Its children, and its textures, have matrices of their own."""
    if not (text.startswith("{") and '"object"' in text and '"children"' in text):
        return None
    root = parse_json(text).get("object")
    if not isinstance(root, dict) or "matrix" not in root:
        return None
    columns = number_list(str(root["matrix"]), (16,), "the Matrix4")
    return Reading(THREEJS, transpose(rows_of(columns)))


def three_matrix(text: str) -> Reading | None:
    rows = _list(r"Matrix4(?:\(\)\.set)?\((?!\))", 16, text, "the Matrix4")
    if rows:
        return Reading(THREEJS, rows_of(rows))
    opening = r'\belements"?\s?:\s?(?:\(16\) )?\[|\bfromArray\('
    if re.search(r'"(uuid|metadata)"', text):
        opening = r'"matrix"\s?:\s?\['
    columns = _list(opening, 16, text, "the Matrix4")
    return Reading(THREEJS, transpose(rows_of(columns))) if columns else None


def gltf_node(text: str) -> Reading | None:
    matrix, translation, rotation, scale = (
        _list(rf'"{key}"\s?:\s?\[', count, text, f"the node's {key}")
        for key, count in (("matrix", 16), ("translation", 3), ("rotation", 4), ("scale", 3))
    )
    if matrix and (translation or rotation or scale):
        raise AmbiguousTextError("a glTF node has a matrix or its three parts, never both")
    if matrix:
        return Reading(GLTF, transpose(rows_of(matrix)))
    if (rotation or scale) and not translation and re.search(r'"(position|location)"\s?:', text):
        raise ParseError('a glTF node says "translation"; this JSON is in no known form')
    reading = _parts(GLTF, translation, rotation and GLTF.unordered(rotation), scale)
    if not re.search(r'"(name|mesh|children|camera)"\s?:', text):
        return reading  # Lines cut from a node say nothing of its other parts.
    if reading is None:
        whole = re.fullmatch(r'\{(\s?"(name|mesh|camera)"\s?:\s?("[^"]*+"|\d++)\s?,?)++\s?\}', text)
        return Reading(GLTF, IDENTITY) if whole else None
    return _parts(
        GLTF, translation or (0, 0, 0), reading.rotation or (1, 0, 0, 0), scale or (1, 1, 1)
    )


# Forms that name their engine, the most particular first.
READERS: tuple[Callable[[str], Reading | None], ...] = (
    unity_placement,
    unity_scene,
    godot_transform,
    godot_basis,
    three_object,
    three_matrix,
    gltf_node,
    blender_matrix,
    blender_part,
    unreal_labelled,
    unreal_bars,
    unreal_fields,
)


def bare_numbers(text: str, engine: Engine | None) -> Reading:
    """Numbers with nothing to say whose they are; only NumPy's layouts are taken as Blender's."""
    from_numpy = re.match(r"array\(|\[\[[^\]]*\]\s\[", text)
    plain = re.sub(r"^(?:new )?(?:array|Vector3|Quaternion)\b|dtype=\w++", " ", text)
    if not re.match(r"[\s(\[]*+([-+.\d]|nan\b|inf)", plain, re.IGNORECASE):
        raise ParseError(f"the text is no transform in a known form: {text!r:.60}")
    counts = (3,) if "Vector3" in text else (4,) if "Quaternion" in text else (3, 4, 16)
    values = number_list(plain, counts, "a vector, quaternion or matrix")
    if engine is None and not (from_numpy and len(values) == 16):
        raise ChoiceNeededError(
            "bare numbers do not say which engine they come from; choose the convention"
        )
    engine = engine or BLENDER
    if len(values) == 3:
        return Reading(engine, vector=values)
    if len(values) == 4:
        return Reading(engine, rotation=engine.unordered(values))
    by_columns = engine in (GLTF, THREEJS) and not re.match(r"\D*\[\s?\[", text)
    return Reading(engine, transpose(rows_of(values)) if by_columns else rows_of(values))
