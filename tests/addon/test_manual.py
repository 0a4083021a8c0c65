"""The manual's scripts run, and it names what the product has. tests/engines runs its commands."""

import re
from argparse import SUPPRESS

import bpy
import pytest
from manual_pages import PAGES, blocks
from shared_data import ROOT

from spirit_level import __version__, core
from spirit_level.cli.arguments import build_parser
from spirit_level.core.rules.registry import RULES

MANUAL = "\n".join(PAGES.values())


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples(code, tmp_path, monkeypatch):
    assert "assert " in code
    monkeypatch.chdir(tmp_path)
    exec(code, {})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_every_page_and_picture_has_one():
    linked = set()
    for path, text in PAGES.items():
        for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / name).resolve() if name else path
            assert target.exists(), (path, name)
            assert not anchor or anchor in anchors(target), (path, name, anchor)
            linked.add(target)
    assert {path for path in ROOT.glob("docs/**/*") if path.is_file()} <= linked


def test_the_version_the_api_and_the_operators_are_current():
    assert f"spirit_level-{__version__}.zip" in PAGES[ROOT / "README.md"]
    api = PAGES[ROOT / "docs" / "core.md"]
    assert [name for name in core.__all__ if f"`{name}" not in api] == []
    table = PAGES[ROOT / "docs" / "headless.md"].partition("| `bpy.ops.spirit_level.…`")[2]
    assert set(re.findall(r"`(\w+)`", table)) <= set(dir(bpy.ops.spirit_level))


def test_no_operator_flag_or_rule_is_missing():
    offered = [
        name
        for name in dir(bpy.ops.spirit_level)
        if "INTERNAL" not in getattr(bpy.ops.spirit_level, name).bl_options
    ]
    commands = next(action for action in build_parser()._actions if action.choices).choices
    flags = [
        action.option_strings
        for command in commands.values()
        for action in command._actions
        if action.option_strings and action.dest != "help" and action.help != SUPPRESS
    ]
    named = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`+([^`]+)`+", MANUAL))))
    assert {*offered, *commands, *RULES} - named == set()
    assert [spellings for spellings in flags if named.isdisjoint(spellings)] == []


def test_the_page_of_rules_is_the_registrys(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts" / "pictures")
    from rule_page import page, picture

    written = PAGES[ROOT / "docs" / "rules.md"]
    assert page(written) == written
    assert all(picture(code, tmp_path).startswith("<svg") for code in RULES)


def test_each_bold_label_is_one_that_the_tab_shows():
    source = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("addon/**/*.py"))
    shown = set(re.findall(r'"([A-Z2-3][^"\n]*)"', source))
    blenders_own = {"File", "Import", "Export", "Object"}
    stressed = {"Derived"}
    for path, text in PAGES.items():
        bold = [" ".join(each.split()) for each in re.findall(r"\*\*([A-Z][^*]*)\*\*", text)]
        labels = {part for each in bold if each[-1] not in ".:" for part in each.split(" > ")}
        assert labels - shown - blenders_own - stressed == set(), path
