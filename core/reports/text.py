"""The report for people: every error, a few of all else, and one total."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..rules.registry import CODES, RULES
from ..wording import counted, printable
from .plain import lacks, total, unread_text
from .records import FIXABLE, FileRecord, Run, line_of

_FEW = 3
_WAY_TO_A_LINK = re.compile(r'^.*: (?=the (?:resource|scene) ")')
_RED, _YELLOW, _CYAN, _GREEN, _BOLD = "1;31", "33", "36", "1;32", "1"


class Line(NamedTuple):
    where: str
    label: str
    text: str
    colour: str = _YELLOW


def text_report(
    run: Run, is_verbose: bool = False, has_colour: bool = False, with_failures: bool = False
) -> str:
    def paint(text: str, colour: str) -> str:
        return f"\x1b[{colour}m{printable(text)}\x1b[0m" if has_colour else printable(text)

    def shown(line: Line) -> str:
        where = f"{paint(line.where, _BOLD)}: " if line.where else ""
        return f"{where}{paint(line.label, line.colour)}: {printable(line.text)}\n"

    # The errors come last, where a terminal leaves them in sight.
    asides = aside_lines(run, is_verbose)
    errors = [*error_lines(run), *_advice(run)]
    if with_failures:
        errors += [Line(it.path, "not checked", it.error, _RED) for it in run.files if it.error]
    blocks = ["".join(map(shown, block)) for block in (asides, errors) if block]
    has_failed = any(file.errors or file.error for file in run.files)
    return "\n".join([*blocks, paint(total(run), _RED if has_failed else _GREEN) + "\n"])


def error_lines(run: Run) -> Iterator[Line]:
    for file in run.files:
        for finding in sorted(file.errors, key=lambda finding: line_of(finding) or 0):
            text = f"{finding.message} [fixable]" if FIXABLE in finding.details else finding.message
            yield Line(file.where(line_of(finding)), finding.code, text, _RED)


def failure_lines(run: Run) -> Iterator[str]:
    """Each names its files. One lost tile set may cost a hundred levels, and is told once."""
    causes: dict[str, list[FileRecord]] = {}
    for file in run.files:
        if file.error:
            causes.setdefault(_WAY_TO_A_LINK.sub("", file.error), []).append(file)
    for cause, files in causes.items():
        if len(files) > 2 * _FEW:
            yield f"{len(files):,} files: {cause}. They are {', '.join(it.path for it in files)}"
        else:
            yield from (f"{file.path}: {file.error}" for file in files)


def _advice(run: Run) -> Iterator[Line]:
    codes = {finding.code for file in run.files for finding in file.errors}
    for rule in RULES.values():
        if rule.code in codes:
            yield Line("", f"help ({rule.code})", f"{rule.why} {rule.remedy}", _CYAN)


def aside_lines(run: Run, is_verbose: bool = False) -> list[Line]:
    """What fails no check: notes, and all that was not checked or was chosen for the user."""
    lines: list[Line] = []
    for noun, group in _asides(run, is_verbose):
        if is_verbose:
            lines += group
            continue
        merged = _merged(group)
        lines += [line for line, _ in merged[:_FEW]]
        if rest := sum(count for _, count in merged[_FEW:]):
            text = f"and {rest:,} more, {len(group):,} {noun} in all; --verbose lists them"
            lines.append(group[0]._replace(where="", text=text))
    return lines


def _asides(run: Run, is_verbose: bool) -> Iterator[tuple[str, list[Line]]]:
    files = run.files
    yield "choices", [Line(f.path, "chosen", text, _CYAN) for f in files for text in f.choices]
    yield "warnings", [Line(f.path, "warning", text) for f in files for text in f.warnings]
    if is_verbose:
        yield "files", [Line(f.path, "not checked", lack) for f in files for lack in lacks(f)]
    elif text := _lacks_in_brief(files):
        yield "files", [Line("", "not checked", text)]
    unread = [
        Line(file.where(part.place and part.place.line), "unread", unread_text(part))
        for file in files
        for part in file.unread
    ]
    yield "parts", unread
    told = (entry for entry in run.passed_over if entry.reason)
    yield "files", [Line(entry.path, "passed over", entry.reason) for entry in told]
    notes: dict[str, list[Line]] = {code: [] for code in CODES}
    for file in files:
        for note in file.notes:
            line = Line(file.where(line_of(note)), f"note ({note.code})", note.message, _CYAN)
            notes[note.code].append(line)
    yield from ((RULES[code].nouns[1], group) for code, group in notes.items() if group)


def _lacks_in_brief(files: Sequence[FileRecord]) -> str:
    codes: dict[str, dict[str, None]] = {}
    paths: dict[str, dict[str, None]] = {}
    for file in files:
        for code, reason in file.not_checked.items():
            codes.setdefault(reason, {})[code] = paths.setdefault(reason, {})[file.path] = None

    def scope(among: dict[str, None]) -> str:
        if len(among) == len(files):
            return ""
        return f" in {counted(len(among), 'file') if len(among) > 1 else next(iter(among))}"

    return "; ".join(f"{', '.join(codes[why])}{scope(paths[why])} ({why})" for why in codes)


def _merged(lines: Iterable[Line]) -> Sequence[tuple[Line, int]]:
    """Those that say the same become one, and the commonest come first."""
    places: dict[Line, list[str]] = {}
    for line in lines:
        places.setdefault(line._replace(where=""), []).append(line.where)
    merged = []
    for line, wheres in sorted(places.items(), key=lambda item: -len(item[1])):
        others = f" (and {len(wheres) - 1:,} more like it)" if wheres[1:] else ""
        merged.append((line._replace(where=wheres[0], text=line.text + others), len(wheres)))
    return merged
