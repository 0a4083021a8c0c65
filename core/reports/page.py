"""One page that needs no network: the findings by level and rule, each with its picture."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from html import escape
from itertools import groupby

from ..rules.registry import RULES
from ..scene.findings import Finding, Severity
from ..wording import counted, printable
from .page_assets import SCRIPT, STYLE
from .pictures.canvas import Look
from .plain import remarks, total
from .records import FIXABLE, FileRecord, Run, line_of

_Picture = Callable[[Finding], str]


def _text(text: str) -> str:
    return escape(printable(text))


def _level(file: FileRecord, picture: _Picture) -> Iterator[str]:
    counts = (
        counted(len(them), noun)
        for them, noun in ((file.errors, "error"), (file.notes, "note"))
        if them
    )
    yield f'<section class="level"><h2>{_text(file.path)} <small>{", ".join(counts)}</small></h2>'
    for (severity, code), group in groupby(
        [*file.errors, *file.notes], lambda it: (it.severity, it.code)
    ):
        rule, findings = RULES[code], list(group)
        remedy = re.sub("`(.*?)`", r"<code>\1</code>", _text(rule.remedy))
        is_open = " open" if severity is Severity.ERROR else ""
        yield (
            f'<details class="rule" data-code="{code}" data-severity="{severity}"{is_open}>'
            f'<summary><b class="{severity}">{counted(len(findings), severity)}</b> '
            f"{_text(rule.label)} <code>{code}</code></summary>"
            f'<p>{_text(rule.why)} {remedy}</p><div class="cards">\n'
        )
        yield from (_card(file, finding, picture(finding)) for finding in findings)
        yield "</div></details>"
    yield "</section>\n"


def _card(file: FileRecord, finding: Finding, picture: str) -> str:
    fixable = " <b>--fix mends it</b>" if FIXABLE in finding.details else ""
    where = f"<code>{_text(file.where(line_of(finding)))}</code>{fixable}"
    return f"<article>{picture}<p>{_text(finding.message)}<br>{where}</p></article>\n"


def html_pieces(run: Run, picture: _Picture) -> Iterator[str]:
    digest = b64encode(sha256(SCRIPT.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    yield (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="spirit-level" content="report">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Spirit Level report</title><style>{STYLE}</style></head>\n"
        f"<body><h1>Spirit Level</h1><p>{_text(total(run))}</p>{_controls(run)}<main>\n"
    )
    failures = [f"{file.path}: {file.error}" for file in run.files if file.error]
    yield _listing("Could not be checked", failures, " open")
    for file in sorted(run.files, key=lambda file: not file.errors):
        if file.findings:
            yield from map(_ascii, _level(file, picture))
    said = [f"{file.path}: {remark}" for file in run.files for remark in remarks(file)]
    yield _listing("Unread, not checked, or chosen for you", said)
    yield _listing("Passed over", [f"{it.path}: {it.reason or it.kind}" for it in run.passed_over])
    yield _listing("Clean", [file.path for file in run.files if not (file.findings or file.error)])
    yield f"</main><script>{SCRIPT}</script></body></html>\n"


def _ascii(html: str) -> str:
    """With character references, so that no locale can garble it."""
    return html.encode("ascii", "xmlcharrefreplace").decode()


def _controls(run: Run) -> str:
    counts = Counter(finding.code for file in run.files for finding in file.findings)
    rules = "".join(
        f'<option value="{code}">{_text(rule.label)} ({counts[code]:,})</option>'
        for code, rule in RULES.items()
        if counts[code]
    )
    key = "".join(
        f'<span><i style="background:{it.fill};border-color:{it.stroke}"></i>{it.label}</span>'
        for it in reversed(Look)
    )
    return _ascii(
        '<nav><input id="words" type="search" placeholder="Filter by level or name" '
        'aria-label="Filter"><select id="severity" aria-label="Severity">'
        '<option value="">Errors and notes</option><option value="error">Errors</option>'
        '<option value="note">Notes</option></select><select id="code" aria-label="Rule">'
        f'<option value="">Every rule</option>{rules}</select>'
        f'<output id="shown"></output><div class="key">{key}</div></nav>'
    )


def _listing(title: str, lines: Sequence[str], state: str = "") -> str:
    if not lines:
        return ""
    items = "".join(f"<li>{_text(line)}</li>\n" for line in lines)
    heading = f"<summary>{title} ({len(lines):,})</summary>"
    return _ascii(f'<details class="list"{state}>{heading}<ul>\n{items}</ul></details>\n')
