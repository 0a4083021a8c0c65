"""What scripts say of nodes. They are searched as text, and never run."""

import re
from contextlib import suppress
from pathlib import Path

from ...errors import SpiritLevelError
from ..project import Project
from .resources import Fields, kept
from .syntax import Call

SCRIPT_SUFFIXES = (".gd", ".cs")


def has_script(node: Fields) -> bool:
    with suppress(SpiritLevelError):
        return node.value("script") is not None
    return False


@kept
def script_of(node: Fields) -> str:
    """Empty if it has none, or one that cannot be read."""
    reference, document = node.find("script")
    with suppress(SpiritLevelError):
        if isinstance(reference, Call) and reference.name == "SubResource":
            return str(document.resource(reference).value("script/source"))
        if reference and (file := document.link(reference).file()):
            return document.project.parsed(file, _text_of)
    return ""


def _text_of(path: Path, project: Project) -> str:
    return project.text(path)


def names_node(script: str, name: str) -> bool:
    """As `$Crate2`, `%Crate2` or in a string; or by its stem, as in `str("Crate", n)`."""
    stem = re.escape(name.rstrip("0123456789"))
    pattern = rf"""[$%/"'*]{re.escape(name)}(?!\w)"""
    if stem:
        pattern += rf"""|[$%/"'*]{stem}(?:%\d*[ds]|[*?{{]|\\?["']\s*\+)"""
        pattern += rf"""|\bstr\([^\n]{{0,200}}?[/"']{stem}\\?["']\s*,"""
    return name.rstrip("0123456789") in script and re.search(pattern, script) is not None
