"""The boundaries between the layers, and Blender's rules for extensions."""

import ast
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from shared_data import ROOT

# A module may import from its own layer and from those before it.
ADDON_LAYERS = [
    "settings",
    "access",
    "notes",
    "units",
    "scene",
    "write",
    "derived",
    "mirror",
    "check",
    "symmetry",
    "exchange",
    "operators",
    "ui",
    "registration",
]

CORE_LAYERS = [
    "errors",
    "collector",
    "progress",
    "wording",
    "text_files",
    "maths",
    "flat",
    "solid",
    "scene",
    "edit",
    "symmetry",
    "rules",
    "transforms",
    "formats",
    "check",
    "reports",
    "bench",
]


def sources(*folders):
    return [
        (path, ast.parse(path.read_text(encoding="utf-8")))
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
    ]


def imports(*folders):
    for path, tree in sources(*folders):
        package = ".".join(("spirit_level", *path.relative_to(ROOT).parts[:-1]))
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                assert node.level or not module.startswith("spirit_level"), (
                    f"{path} must import relatively"
                )
                yield from ((path, [*module.split("."), alias.name]) for alias in node.names)


def test_the_core_imports_only_the_standard_library_and_itself():
    assert not [
        (p, n)
        for p, n in imports("core")
        if n[0] not in sys.stdlib_module_names and n[:2] != ["spirit_level", "core"]
    ]


def test_importing_the_core_and_the_command_line_loads_nothing_heavy():
    script = "import sys, spirit_level.core, spirit_level.cli; print({'bpy', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(("top", "layers"), [("addon", ADDON_LAYERS), ("core", CORE_LAYERS)])
def test_the_layers_import_downwards(top, layers):
    for path, name in imports(top):
        own = path.relative_to(ROOT / top).parts[0].removesuffix(".py")
        if name[:2] == ["spirit_level", top] and own != "__init__":
            assert layers.index(name[2]) <= layers.index(own), (path, name)


def test_only_the_root_imports_the_command_line():
    assert not [p for p, name in imports("addon", "core") if name[:2] == ["spirit_level", "cli"]]


def test_no_modules_import_each_other_in_a_circle():
    graph = {}
    for path, name in imports("addon", "cli", "core"):
        target = ROOT.joinpath(*name[1:-1]).with_suffix(".py")
        if name[0] == "spirit_level" and target.is_file():
            graph.setdefault(path, set()).add(target)
    assert len(list(TopologicalSorter(graph).static_order())) > 100


def test_pyright_checks_attributes_everywhere():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["pyright"]
    assert {key for key, value in settings.items() if value is False} == {
        "reportInvalidTypeForm",
        "reportMissingModuleSource",
    }
    assert "executionEnvironments" not in settings


def test_only_the_overlay_touches_the_gpu():
    assert {path.name for path, name in imports("addon", "cli") if name[0].startswith("gpu")} == {
        "overlay.py"
    }


def test_nothing_is_executed_threaded_or_put_on_the_path():
    shipped = ("addon", "cli", "core")
    calls = {
        ast.unparse(node.func)
        for _, tree in sources(*shipped)
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
    }
    assert not calls & {"eval", "exec", "sys.path.append", "sys.path.insert"}
    parallel = ("threading", "multiprocessing", "concurrent")
    assert {path.name for path, name in imports(*shipped) if name[0] in parallel} <= {"jobs.py"}
