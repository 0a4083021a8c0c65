"""The rule command, which explains a code from its record."""

from argparse import Namespace
from textwrap import fill

from ..core.check.keys import codes
from ..core.rules.registry import RULES
from ..core.rules.rule import Rule
from ..core.scene.marks import IGNORE_PROPERTY
from .console import CLEAN, Console

_COLUMNS = 96


def rule(arguments: Namespace, console: Console) -> int:
    if arguments.code:
        console.write("\n".join(_explained(RULES[code]) for code in codes(arguments.code)))
    else:
        console.write(_table({it.code: it.finds for it in RULES.values()}))
    return CLEAN


def _explained(it: Rule) -> str:
    rows = {
        "Finds": it.finds,
        "Why": it.why,
        "Example": it.example,
        "What to do": it.remedy,
        "Fix": it.fix,
        "Severity": "; ".join(filter(None, (it.severity, it.severity_note))),
        **{f"--{option.flag}": option.help for option in it.options},
        "To excuse": f'Give an object the property {IGNORE_PROPERTY} = "{it.code}", '
        f"or switch the rule off with --ignore {it.code}.",
    }
    return f"{it.code}: {it.label}\n\n{_table(rows)}"


def _table(rows: dict[str, str]) -> str:
    width = max(map(len, rows)) + 2
    return "".join(
        fill(text, _COLUMNS, initial_indent=name.ljust(width), subsequent_indent=" " * width) + "\n"
        for name, text in rows.items()
        if text
    )
