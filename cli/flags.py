"""The flags and kinds of value that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from ..core.check import keys
from ..core.errors import ParseError

_Value = TypeVar("_Value")

VECTOR: dict[str, Any] = {"type": float, "nargs": 3, "metavar": ("X", "Y", "Z")}
_SHORT = {"output": ["-o"], "jobs": ["-j"], "verbose": ["-v"]}


def _typed(read: Callable[[object], _Value]) -> Callable[[str], _Value]:
    def convert(text: str) -> _Value:
        try:
            return read(text)
        except ParseError as error:
            raise ArgumentTypeError(str(error)) from None

    return convert


distance, count = _typed(keys.length), _typed(keys.whole_number)


def add_keys(parser: ArgumentParser, title: str, about: str, chosen: Iterable[keys.Key]) -> None:
    """A flag that is not given is None, which leaves the choice to the settings file."""
    group = parser.add_argument_group(title, about)
    for key in chosen:
        how: dict[str, Any] = {"type": _typed(key.read), "metavar": key.metavar}
        if key.read is keys.switch:
            how = {"action": BooleanOptionalAction}
        elif key.read is keys.vector:
            how = VECTOR
        elif key.read is keys.word_pairs:
            how = {"action": "append", "nargs": 2, "metavar": ("WORD", "OTHER")}
        elif key.read in (keys.patterns, keys.codes):
            how["action"] = "extend"
        names = *_SHORT.get(key.flag, ()), f"--{key.flag}"
        group.add_argument(*names, help=key.help.replace("%", "%%"), **how)


def flags_given(arguments: Namespace, among: Iterable[keys.Key]) -> dict[str, Any]:
    values = {key.flag: getattr(arguments, key.flag.replace("-", "_"), None) for key in among}
    return {flag: value for flag, value in values.items() if value is not None}


def add_level_flags(parser: ArgumentParser) -> None:
    add_keys(parser, "settings", "Each defaults to what is saved in the file.", keys.LEVEL_KEYS)


def add_files(parser: ArgumentParser, source: str, output: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=source)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", required=True, help=output)
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="let OUT replace FILE, or a scene or map that is no export",
    )


def add_scene_files(parser: ArgumentParser) -> None:
    add_files(parser, "a .blend, .glb or .gltf file", "the .blend, .glb or .gltf file to write")
