"""Each engine's axes, units and habits, and a transform as its inspector shows it."""

from collections.abc import Sequence
from math import copysign, degrees, radians
from typing import NamedTuple

from ..errors import SpiritLevelError
from .linalg import IDENTITY, Matrix, Vec3, chain, from_columns, inverse
from .rotations import Quaternion, euler_to_quaternion, quaternion_to_euler
from .trs import Decomposition, decompose_affine, with_signs


class Engine(NamedTuple):
    key: str
    label: str
    axes: Matrix
    """Takes a point from Blender's space to the engine's, units included."""
    euler_order: str
    mirror_signs: Vec3 | None
    """The signs of the scale that it shows for a mirror; None leaves the least rotation."""
    aim: Matrix = IDENTITY
    """The turn, in Blender's local axes, that makes its cameras and lights aim as Blender's do."""
    euler_signs: Vec3 = (1, 1, 1)
    in_degrees: bool = True

    def from_blender(self, matrix: Matrix) -> Matrix:
        return chain(self.axes, matrix, inverse(self.axes))

    def to_blender(self, matrix: Matrix) -> Matrix:
        return chain(inverse(self.axes), matrix, self.axes)

    def scale_to_blender(self, scale: Sequence[float]) -> Vec3:
        x, y, z = (next(scale[i] for i in range(3) if self.axes[i][j]) for j in range(3))
        return x, y, z

    def blender_axis(self, axis: int) -> int:
        return next(j for j in range(3) if self.axes[axis][j])

    def split(self, matrix: Matrix, signs: Sequence[float] | None = None) -> Decomposition:
        """A matrix of Blender's in the engine's parts. `signs` are the object's own, if known."""
        parts = decompose_affine(self.from_blender(matrix))
        if self.mirror_signs:
            return with_signs(parts, self.mirror_signs)
        return with_signs(parts, [copysign(1, sign) for sign in signs]) if signs else parts

    def euler(self, rotation: Quaternion) -> Vec3:
        """The inspector's X, Y and Z boxes."""
        angles = zip(quaternion_to_euler(rotation, self.euler_order), self.euler_signs, strict=True)
        x, y, z = ((degrees(a) if self.in_degrees else a) * sign + 0.0 for a, sign in angles)
        return x, y, z

    def rotation_from_euler(self, boxes: Sequence[float]) -> Quaternion:
        angles = zip(boxes, self.euler_signs, strict=True)
        turns = [(radians(a) if self.in_degrees else a) * sign for a, sign in angles]
        return euler_to_quaternion(turns, self.euler_order)

    def ordered(self, rotation: Quaternion) -> tuple[float, ...]:
        """Blender writes w first, and every engine last."""
        return rotation if self is BLENDER else (*rotation[1:], rotation[0])

    def unordered(self, numbers: Sequence[float]) -> tuple[float, ...]:
        return tuple(numbers) if self is BLENDER else (numbers[3], *numbers[:3])


_Y_UP = from_columns(((1.0, 0.0, 0.0), (0.0, 0.0, -1.0), (0.0, 1.0, 0.0)))
_UNITY_AXES = from_columns(((-1.0, 0.0, 0.0), (0.0, 0.0, -1.0), (0.0, 1.0, 0.0)))
_UNREAL_AXES = from_columns(((100.0, 0.0, 0.0), (0.0, -100.0, 0.0), (0.0, 0.0, 100.0)))
_UNITY_AIM = from_columns(((-1.0, 0.0, 0.0), (0.0, 0.0, 1.0), (0.0, 1.0, 0.0)))
_UNREAL_AIM = from_columns(((0.0, 0.0, -1.0), (-1.0, 0.0, 0.0), (0.0, 1.0, 0.0)))
_ALL_THREE, _X_ONLY = (-1, -1, -1), (-1, 1, 1)

BLENDER = Engine("blender", "Blender", IDENTITY, "XYZ", None)
UNITY = Engine("unity", "Unity", _UNITY_AXES, "ZXY", _ALL_THREE, _UNITY_AIM)
GODOT = Engine("godot", "Godot", _Y_UP, "ZXY", _ALL_THREE, _Y_UP)
UNREAL = Engine("unreal", "Unreal", _UNREAL_AXES, "XYZ", _X_ONLY, _UNREAL_AIM, (-1, -1, 1))
GLTF = Engine("gltf", "glTF", _Y_UP, "ZYX", _ALL_THREE, _Y_UP)
THREEJS = Engine("threejs", "three.js", _Y_UP, "ZYX", _X_ONLY, _Y_UP, in_degrees=False)
ENGINES = {engine.key: engine for engine in (BLENDER, UNITY, GODOT, UNREAL, GLTF, THREEJS)}


def engine_named(convention: str) -> Engine:
    engine = ENGINES.get(convention.lower()) if isinstance(convention, str) else None
    if engine is None:
        raise SpiritLevelError(
            f"the convention is one of {', '.join(ENGINES)}, not {convention!r:.40}"
        )
    return engine
