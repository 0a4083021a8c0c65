"""A node's light, and all else that tells it from a twin."""

from collections.abc import Hashable
from math import pi

from ...scene.node import Drawing, Light
from .document import Document, Json, item_at, object_at
from .materials import described
from .schema import INSTANCING, LEVELS_OF_DETAIL, LIGHTS, PHYSICS_EXTENSIONS, VISIBILITY

_NO_TRAITS = {INSTANCING, LEVELS_OF_DETAIL, LIGHTS, VISIBILITY, *PHYSICS_EXTENSIONS}


def _light_record(document: Document, record: Json) -> Json:
    lights = object_at(document.root, "extensions", LIGHTS).get("lights")
    return item_at(lights, object_at(record, "extensions", LIGHTS).get("light"))


def light_of(document: Document, record: Json) -> Light | None:
    if not (light := _light_record(document, record)):
        return None

    def number(holder: Json, key: str, default: float) -> float:
        value = holder.get(key)
        return float(value) if isinstance(value, int | float) else default

    kind = str(light.get("type"))
    cone = 2 * number(object_at(light, "spot"), "outerConeAngle", pi / 4)
    power, reach = number(light, "intensity", 1.0), number(light, "range", 0.0)
    return Light(kind, power, cone if kind == "spot" else 0.0, reach)


def traits_of(document: Document, record: Json, drawing: Drawing | None) -> Hashable:
    extras = record.get("extras")
    if isinstance(extras, dict):
        extras = {key: it for key, it in extras.items() if not key.startswith("spirit_level")}
    extensions = record.get("extensions", {})
    traits = {
        "extras": extras,
        "extensions": {key: it for key, it in extensions.items() if key not in _NO_TRAITS},
        "light": _light_record(document, record) and described(_light_record(document, record)),
        "camera": "camera" in record and described(document.all("cameras")[record["camera"]]),
        "unread mesh": [record["mesh"]] if "mesh" in record and not drawing else None,
    }
    traits = {key: value for key, value in traits.items() if value}
    return described(traits) if traits else "", drawing and (
        drawing.is_shown,
        drawing.materials,
    )
