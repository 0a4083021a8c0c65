"""Unpacking compressed glTF with the decoders that come with Blender's glTF add-on."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ..core.formats.gltf.decompression import Unpacked, compressions, unpack
from ..core.formats.gltf.document import Document
from ..core.formats.gltf.schema import DRACO


class _BlenderDecoder:
    def __init__(self, path: Path) -> None:
        import_module("bpy")  # Starting it makes its add-ons importable.
        settings = {"import_user_extensions": []}
        self._file = _module("io.imp.gltf2_io_gltf").glTFImporter(str(path), settings)
        self._file.read()
        self._view = _module("io.imp.gltf2_io_binary").BinaryData.get_buffer_view

    def view(self, index: int) -> bytes:
        _module("io.imp.gltf2_io_binary_meshopt")  # Without it, a view gives the fallback's bytes.
        return bytes(self._view(self._file, index))

    def primitive(self, mesh: int, index: int) -> Mapping[int, Unpacked]:
        primitive = self._file.data.meshes[mesh].primitives[index]
        try:
            draco = _module("blender.imp.draco_compression_extension")
        except ImportError:
            draco = _module("blender.imp.gltf2_io_draco_compression_extension")  # Blender 4.2.
        draco.decode_primitive(self._file, primitive)
        names = primitive.extensions[DRACO]["attributes"]
        numbers = (primitive.indices, *(primitive.attributes[name] for name in names))
        accessors = {number: self._file.data.accessors[number] for number in numbers}
        return {
            number: Unpacked(bytes(self._view(self._file, accessor.buffer_view)), accessor.count)
            for number, accessor in accessors.items()
        }


def _module(name: str) -> ModuleType:
    return import_module(f"io_scene_gltf2.{name}")


def decompress(document: Document) -> list[str]:
    """Returns the kinds of compression that it took off. Only a compressed file starts Blender.

    Without Blender, its decoder or sound data the file stays compressed, and whoever then needs a
    mesh says so.
    """
    if not (names := compressions(document)):
        return []
    try:
        unpack(document, _BlenderDecoder(document.path))
    except (ImportError, OSError, RuntimeError, LookupError, TypeError, AssertionError):
        return []
    return names
