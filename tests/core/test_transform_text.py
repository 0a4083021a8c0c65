import contextlib
import json
import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from shared_data import data_json

from spirit_level.core import (
    AmbiguousTextError,
    ParseError,
    ShearLostWarning,
    compose,
    format_transform,
    parse_transform,
)
from spirit_level.core.maths.engines import ENGINES

BARE = ("three-toarray", "unity-tostring")
VARIANTS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n") + "\r\n",
    "byte_order_mark": lambda text: "\ufeff" + text,
    "blank_lines": lambda text: "\n\n" + text.replace("\n", "\n\n") + "\n\n",
    "indented": lambda text: "\t  " + text.replace("\n", "\n\t  "),
    "no_break_spaces": lambda text: text.replace(" ", "\xa0"),
    "unicode_minus": lambda text: re.sub(r"-(?=\d)", "−", text),
    "exponents": lambda text: re.sub(r"\d+\.\d+", lambda m: f"{float(m[0]):.9E}", text),
    "decimal_commas": lambda text: re.sub(
        r"(?<=\d)\.(?=\d)",
        ",",
        re.sub(r"(?<=\d)\.(?!\d)", "", text)
        if "\t0," in text
        else re.sub(r"(?<=\d)\.(?!\d)", "", text if "|" in text else text.replace(",", ", ")),
    ),
}
SHIFT = [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]
TURNED = [[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]
GODOT_TURNED = "0, 0, 1, 0, 1, 0, -1, 0, 0, 1, 3, -2"


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_sample_gives_its_matrix(variant):
    for sample in data_json("transform-samples.json"):
        text = VARIANTS[variant](sample["text"])
        expected = sample["blender_matrix"]
        assert_allclose(
            parse_transform(text, sample["convention"]), expected, atol=1e-4, err_msg=text
        )
        if sample["id"].startswith(BARE):
            with pytest.raises(AmbiguousTextError, match="convention"):
                parse_transform(text)
        else:
            assert_allclose(parse_transform(text), expected, atol=1e-4, err_msg=text)


@pytest.mark.parametrize(
    "text",
    [
        f'[node name="A (2)" type="CSGBox3D"]\ntransform = Transform3D({GODOT_TURNED})\nsize = Vector3(1, 2, 3)',
        f"transform = Transform( {GODOT_TURNED} )",
        "0, 0, 1, 0, 1, 0, -1, 0, 0 - 1, 3, -2",
        "Transform3D(Vector3(0, 0, -1), Vector3(0, 1, 0), Vector3(1, 0, 0), Vector3(1, 3, -2))",
        "Rotation: Pitch 0.0 Yaw -90.0 Roll 0.0\r\nTranslation: 100.0 -200.0 300.0\r\nScale3D: 1.0 1.0 1.0\r\n",
        "Rotation: 0 0 -0.70710678 0.70710678\nTranslation: 100 -200 300\nScale3D: 1 1 1",
        "LogBlueprint: [A_2] Translation: X=100 Y=-200 Z=300 Rotation: P=0 Y=-90 R=0 Scale X=1 Y=1 Z=1",
        "LogTemp: 100.0,-200.0,300.0|0.0,-90.0,0.0|1.0,1.0,1.0",
        "Begin Object\nRelativeLocation=(X=100,Y=-200,Z=300)\nRelativeRotation=(Pitch=0,Yaw=-90,Roll=0)\nEnd",
        '{"elements":[0,0,-1,0,0,1,0,0,1,0,0,0,1,3,-2,1]}',
        "new THREE.Matrix4().set(0,0,1,1, 0,1,0,3, -1,0,0,-2, 0,0,0,1);",
        ">>> C.object.matrix_world\nMatrix(((-0, -1., 0, 1), (1, 0, 0, 2), (0, 0, 1, 3), (0, 0, 0, 1)))",
        "".join(
            f"    - target: {{fileID: 4}}\n      propertyPath: m_Local{key}\n      value: {value}\n"
            for key, value in {
                "Position.x": -1,
                "Position.y": 3,
                "Position.z": -2,
                "Rotation.w": 0.70710678,
                "Rotation.x": 0,
                "Rotation.y": -0.70710678,
                "Rotation.z": 0,
                "EulerAnglesHint.x": 5,
            }.items()
        ),
    ],
)
def test_other_forms_of_one_transform(text):
    assert_allclose(parse_transform(text), TURNED, atol=1e-6)


@pytest.mark.parametrize("convention", ENGINES)
def test_each_convention_round_trips(convention):
    rng = np.random.default_rng(1)
    for _ in range(100):
        scale = rng.uniform(0.1, 4, 3) * rng.choice((1, -1), 3)
        matrix = compose(rng.normal(size=3) * 50, rng.normal(size=4), scale)
        assert_allclose(parse_transform(format_transform(matrix, convention)), matrix, atol=1e-9)


def test_shear_is_kept_or_its_loss_is_announced():
    sheared = np.eye(4)
    sheared[0, 1] = 0.75
    for convention in ("blender", "godot", "threejs"):
        assert_allclose(parse_transform(format_transform(sheared, convention)), sheared)
    for convention in ("unity", "unreal", "gltf"):
        with pytest.warns(ShearLostWarning, match="36.87"):
            format_transform(sheared, convention)


@pytest.mark.parametrize(
    ("convention", "order"), [("unity", "YXZ"), ("godot", "YXZ"), ("threejs", "XYZ")]
)
def test_inspector_angles_follow_the_engines_order(convention, order):
    engine = ENGINES[convention]
    for rotation in Rotation.random(20, 1):
        angles = rotation.as_euler(order, degrees=convention != "threejs")
        expected = [angles[order.index(axis)] for axis in "XYZ"]
        assert_allclose(engine.euler(tuple(np.roll(rotation.as_quat(), 1))), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("convention", "forward", "up"),
    [
        ("gltf", (0, 0, -1), (0, 1, 0)),
        ("unity", (0, 0, 1), (0, 1, 0)),
        ("unreal", (1, 0, 0), (0, 0, 1)),
    ],
)
def test_a_camera_aims_the_same_way_in_the_engine(convention, forward, up):
    engine = ENGINES[convention]
    axes = np.sign(np.array(engine.axes)[:3, :3])
    node = np.array(engine.from_blender(engine.aim))[:3, :3]
    assert_allclose(node @ forward, axes @ (0, 0, -1))
    assert_allclose(node @ up, axes @ (0, 1, 0))
    assert np.linalg.det(node) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "convention"),
    [
        ("Vector3(-1,3,-2)", "unity"),
        ("(-1,00, 3,00, -2,00)", "unity"),
        ("(X=100,Y=-200,Z=300)", None),
        ("Vector((1, 2, 3))", None),
    ],
)
def test_a_lone_vector_needs_its_part(text, convention):
    with pytest.raises(AmbiguousTextError, match="part"):
        parse_transform(text, convention)
    assert_allclose(parse_transform(text, convention, part="translation"), SHIFT)


def test_quaternions_follow_their_owners_order():
    half_turn = np.diag([1, -1, -1, 1])
    assert_allclose(parse_transform("Quaternion((0, 1, 0, 0))"), half_turn)
    assert_allclose(parse_transform("Quaternion(1, 0, 0, 0)", "unity"), half_turn)
    with pytest.raises(AmbiguousTextError):
        parse_transform("Quaternion(1, 0, 0, 0)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("__import__('os').system('true')", "known form"),
        (f"Transform3D({GODOT_TURNED.replace('3', 'nan')})", "NaN"),
        ("(Pitch=1e999,Yaw=0,Roll=0)", "infinity"),
        ('{"translation": [Infinity, 0, 0]}', "infinity"),
        ("Matrix(((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,1,1)))", "projective"),
        ("Transform3D(1, 2, 3)", "12 numbers, not 3"),
        ("Transform3D(1, 2, 3", "cut short"),
        ("(Pitch=1,Yaw=2)", "one Roll"),
        ('{"rotation": [0, 0, 0, 0]}', "zero quaternion"),
        (f"Transform3D({GODOT_TURNED})\nTransform3D({GODOT_TURNED})", "several"),
        pytest.param("[" * 100_000, "nested", id="deep"),
        pytest.param("1 " * 600_000, "1 MB", id="large"),
    ],
)
def test_bad_text_names_its_cause(text, cause):
    with pytest.raises(ParseError, match=cause):
        parse_transform(text)


def test_another_engines_text_is_not_read_as_the_chosen_one():
    with pytest.raises(ParseError, match="Godot's form, not Unity's"):
        parse_transform(f"Transform3D({GODOT_TURNED})", "unity")


def test_fuzzing_raises_only_our_error_and_returns_only_finite_matrices():
    rng = random.Random(2)
    texts = [sample["text"] for sample in data_json("transform-samples.json")]
    scraps = [*'()[]{}",.:=|-+eE0 \n\x00²٣\ud800', "nan", "1e400", "W=", "9" * 400]
    parsed = 0
    for _ in range(6000):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            scrap = rng.choice([rng.choice(scraps), "", rng.choice(texts)[: rng.randint(0, 60)]])
            text = text[:at] + scrap + text[at + rng.randint(0, 6) :]
        with contextlib.suppress(ParseError):
            json.dumps(parse_transform(text, rng.choice([None, None, *ENGINES])), allow_nan=False)
            parsed += 1
    assert parsed > 100
