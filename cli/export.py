"""The export command."""

from argparse import Namespace

from ..core.errors import SpiritLevelError
from ..core.level.check import collider_order
from ..core.level.collider_list import format_collider_list, parse_collider_list
from ..core.level.findings import FileReport
from ..core.output_files import FileKind, write_text
from ..core.reports.plain import counted, printable
from ..core.text_files import read_text
from .console import CLEAN, FINDINGS, Console
from .inputs import check_own_output, opened, overrides_of, same_file


def export(arguments: Namespace, console: Console) -> int:
    check_own_output(arguments, FileKind.COLLIDER_LIST)
    path, overrides = arguments.file, overrides_of(arguments)
    if path.suffix.lower() == ".json":
        try:
            colliders, problems, rules = parse_collider_list(read_text(path))
        except SpiritLevelError as error:
            raise SpiritLevelError(f"{path}: {error}") from None
        if problems and same_file(path, arguments.output):
            raise SpiritLevelError(f"{path} is left as it is, since {problems[0].message}")
        rules = rules._replace(**{k: v for k, v in overrides.items() if k in rules._fields})
        report = FileReport(str(path), colliders, problems)
    else:
        with opened(path, console) as scenes:
            level = scenes.scene_level(overrides | {"space": "FLAT"})  # A list holds 2D shapes.
            report, rules = level.report(str(path)), level.options.rules
    if not report.colliders:
        raise SpiritLevelError(f"{path}: no collider was found; mark some, or pass --colliders all")
    colliders = sorted(report.colliders, key=collider_order)
    text = format_collider_list(colliders, rules, path.name)
    write_text(arguments.output, text, FileKind.COLLIDER_LIST)
    unreadable = [finding.message for finding in report.findings if finding.code == "bad_collider"]
    for message in (*unreadable, *report.warnings):
        console.write(f"warning: {printable(message)}\n")
    console.write(f"Wrote {counted(len(colliders), 'collider')} to {arguments.output}\n")
    return FINDINGS if unreadable else CLEAN
