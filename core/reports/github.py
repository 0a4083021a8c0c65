"""GitHub's workflow commands, which show each error at its file and line, and a job's summary."""

import os
from html import escape
from itertools import accumulate, takewhile
from pathlib import Path

from ..wording import printable
from .plain import total
from .records import Run, line_of
from .text import aside_lines, error_lines

# GitHub drops a summary of more than 1 MiB.
_SUMMARY_BYTES = 900_000


def github_report(run: Run) -> str:
    """Names and paths appear only within commands, where they cannot start one of their own.

    GitHub pins ten errors to their lines and logs only the message of each, so that names its file.
    """
    lines = [f"spirit-level: {total(run)}"]
    for file in run.files:
        path = _in_repository(file.path)
        lines += [_error(path, line_of(f) or 1, f.code, f.message) for f in file.errors]
        if file.error:
            lines.append(_error(path, 1, "not checked", file.error))
    for where, label, text, _ in aside_lines(run):
        lines.append("::notice::" + _escaped(": ".join(filter(None, (where, label, text)))))
    return "".join(f"{line}\n" for line in lines)


def job_summary(run: Run) -> str:
    """One block of HTML, since Markdown leaves the names in such a block as they are."""
    failures = [(file.path, "not checked", file.error) for file in run.files if file.error]
    lines = [*failures, *(line[:3] for line in (*error_lines(run), *aside_lines(run)))]
    rows = ["".join(f"<td>{escape(printable(cell))}</td>" for cell in line) for line in lines]
    sizes = accumulate(len(row.encode()) + len("<tr></tr>\n") for row in rows)
    fitting = len(list(takewhile(lambda size: size < _SUMMARY_BYTES, sizes)))
    html = [f"<h3>Spirit Level</h3>\n<p>{escape(total(run))}</p>\n"]
    if rows:
        html.append("<table>\n<tr><th>Where</th><th>Rule</th><th>What</th></tr>\n")
        html += [*(f"<tr>{row}</tr>\n" for row in rows[:fitting]), "</table>\n"]
    if fitting < len(rows):
        html.append(f"<p>The log has {len(rows) - fitting:,} more.</p>\n")
    return "".join(html) + "\n"


def _in_repository(path: str) -> str:
    root, file = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), Path(path).resolve()
    return (file.relative_to(root) if file.is_relative_to(root) else Path(path)).as_posix()


def _error(path: str, line: int, title: str, message: str) -> str:
    file = _escaped(path).replace(":", "%3A").replace(",", "%2C")
    return f"::error file={file},line={line},title={title}::{_escaped(f'{path}:{line}: {message}')}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
