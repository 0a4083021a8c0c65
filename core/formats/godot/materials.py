"""What tells one of Godot's materials from another to the eye."""

from contextlib import suppress
from typing import NamedTuple

from ...errors import ParseError, SpiritLevelError
from ...scene.node import Material
from .resources import Document, Fields, UnsupportedError, kept
from .syntax import Call
from .traits import traits_of

_CULL_BACK = 0
_BESIDE_UVS = ("uv1_triplanar", "vertex_color_use_as_albedo", "detail_enabled")


class UnreadMaterial(NamedTuple):
    """The key of a material that is known only by its file."""

    file: str
    reason: str


def material_of(reference: object, document: Document) -> Material | None:
    if reference is None:
        return None
    try:
        return _material(document.resource(reference))
    except (ParseError, UnsupportedError) as error:
        if not (isinstance(reference, Call) and reference.name == "ExtResource"):
            raise
        return Material(UnreadMaterial(document.link(reference).name, str(error)), is_plain=False)


@kept
def _material(material: Fields) -> Material:
    key = traits_of(material)
    if material.type == "ShaderMaterial":
        code = _shader_code(material)
        # A shader that we cannot read may be water or fog, which hides no face behind it.
        is_clear = not code or any(word in code for word in ("ALPHA", "blend_add", "discard"))
        return Material(key, False, "cull_disabled" in code, is_clear)
    has_texture = any(name.endswith("_texture") for name in material.names())
    # Such a texture is fixed in the world, so all faces in one plane show the same.
    is_in_world = material.flag("uv1_triplanar") and material.flag("uv1_world_triplanar")
    return Material(
        key,
        (is_in_world or not has_texture) and not material.flag("vertex_color_use_as_albedo"),
        material.integer("cull_mode") != _CULL_BACK,
        any(map(material.flag, ("transparency", "blend_mode", "no_depth_test"))),
        follows_uvs=not any(map(material.flag, _BESIDE_UVS)),
    )


def _shader_code(material: Fields) -> str:
    reference, document = material.find("shader")
    with suppress(SpiritLevelError):
        if isinstance(reference, Call) and reference.name == "ExtResource":
            file = document.link(reference).file()
            if file and file.suffix == ".gdshader":
                return document.project.text(file)
        return str(document.resource(reference).value("code") or "")
    return ""
