"""The manual's page of rules, and its pictures, from the registry."""

from pathlib import Path
from textwrap import fill

from rule_examples import EXAMPLES

from spirit_level.core.check.run import check_scene
from spirit_level.core.reports.pictures.illustrator import Illustrator
from spirit_level.core.rules.registry import RULES
from spirit_level.core.rules.rule import Rule

_MARK = "<!-- `python scripts/dev.py pictures` makes the rest of this page from the registry. -->"


def _entry(rule: Rule) -> str:
    severity = f"{rule.severity.capitalize()}; {rule.severity_note}" if rule.severity_note else ""
    text = f"{rule.finds} {rule.why} {rule.remedy}"
    if rule.fix:
        text += f" Its fix {rule.fix[0].lower()}{rule.fix[1:]}"
    text += f" *{severity or rule.severity.capitalize()}.*"
    picture = f"![{rule.example}](pictures/rules/{rule.code}.svg)"
    return f"## `{rule.code}`\n\n{fill(text, 100, break_on_hyphens=False)}\n\n{picture}\n"


def page(written: str) -> str:
    """With what was written by hand above the mark."""
    return "\n".join([written.partition(_MARK)[0] + _MARK + "\n", *map(_entry, RULES.values())])


def picture(code: str, scratch: Path) -> str:
    scene = EXAMPLES[code](scratch)
    finding = next(found for found in check_scene(scene).findings if found.code == code)
    return Illustrator(scene).picture(finding)


def write_rules(docs: Path, scratch: Path) -> None:
    folder, path = docs / "pictures" / "rules", docs / "rules.md"
    folder.mkdir(exist_ok=True)
    for code in RULES:
        (folder / f"{code}.svg").write_text(picture(code, scratch), encoding="utf-8")
    path.write_text(page(path.read_text(encoding="utf-8")), encoding="utf-8")
