"""What scripts say of nodes. They are searched as text, and never run."""

import re
from contextlib import suppress
from pathlib import Path

from ....errors import SpiritLevelError
from ...project import Project
from ..resources import Fields, kept
from ..syntax import Call

SCRIPT_SUFFIXES = (".gd", ".cs")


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
    """As `$Crate2`, `%Crate2` or in a string; or by its stem, as `"Crate%d"` or `"Crate" + n`."""
    stem = re.escape(name.rstrip("0123456789"))
    by_stem = rf"""|{stem}(?:%\d*[ds]|[*?{{]|\\?["']\s*[+,])""" if stem else ""
    pattern = rf"""[$%/"'*](?:{re.escape(name)}(?!\w){by_stem})"""
    return name.rstrip("0123456789") in script and re.search(pattern, script) is not None
