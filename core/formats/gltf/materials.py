"""What tells one glTF material from another to the eye."""

import json
from collections.abc import Iterator

from ...scene.node import Material
from .document import Document, Json, object_at


def described(value: object) -> str:
    """Equal for equal JSON, whatever its own name."""
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if key != "name"}
    return json.dumps(value, sort_keys=True)


class Materials:
    def __init__(self, document: Document) -> None:
        self._records = document.all("materials")
        self._known: dict[int | None, Material] = {None: Material()}

    def of(self, primitive: Json) -> Material:
        index = primitive.get("material")
        if index not in self._known:
            self._known[index] = _material(self._records[primitive["material"]])
        if "COLOR_0" in primitive["attributes"]:
            return self._known[index]._replace(is_plain=False, follows_uvs=False)
        return self._known[index]


def _material(record: Json) -> Material:
    transmission = object_at(record, "extensions", "KHR_materials_transmission")
    textures = list(_textures(record))
    return Material(
        described(record | {"extras": None, "doubleSided": None}),
        not textures,
        record.get("doubleSided") is True,
        record.get("alphaMode") in ("BLEND", "MASK")
        or bool(transmission.get("transmissionFactor")),
        follows_uvs=not any(texture.get("texCoord") for texture in textures),
    )


def _textures(record: Json) -> Iterator[Json]:
    for key, value in record.items():
        if isinstance(value, dict) and key != "extras":
            yield from (value,) if key.endswith("Texture") else _textures(value)
