"""The one route from a scene to its findings, for the button, scripts and the command line."""

from collections.abc import Iterator

from ..progress import Steps, finish, portion
from ..rules.level import Level
from ..rules.registry import RULES
from ..scene.findings import Finding, Severity
from ..scene.marks import IGNORE_PROPERTY
from ..scene.scene import Scene
from .keys import misspelt
from .pairs import checking_colliders
from .repeats import one_for_each_cause
from .report import FileReport


def check_scene(scene: Scene, path: str = "") -> FileReport:
    return finish(checking(scene, path))


def checking(scene: Scene, path: str = "") -> Steps[FileReport]:
    """Check Level: every rule that is switched on."""
    level, report = Level(scene), _blank_report(scene, path)
    rules = [rule for rule in RULES.values() if rule.code not in scene.settings.ignore]
    for done, rule in enumerate(rules):
        if lack := next((need.lack for need in rule.needs if not need.is_met(level)), ""):
            report.not_checked[rule.code] = lack
            continue
        found = yield from portion(rule.find(level), done / len(rules), (done + 1) / len(rules))
        level.earlier += found
        kept = [finding for finding in found if not level.excuses(finding)]
        report.excused += len(found) - len(kept)
        for finding in one_for_each_cause(level, rule, kept):
            if scene.settings.accepts_finding(finding.code, finding.labels):
                report.excused += 1
            else:
                report.findings.append(_located(finding))
    if scene.settings.strict:
        report.findings = [f._replace(severity=Severity.ERROR) for f in report.findings]
    report.warnings += _misspelt_ignores(level)
    report.error = level.cut_short
    report.not_checked |= level.undecided
    return report


def _misspelt_ignores(level: Level) -> Iterator[str]:
    first_users: dict[str, str] = {}
    for node in level.tree.nodes:
        for code in node.ignored:
            first_users.setdefault(code, node.label)
    for code in sorted(first_users.keys() - {*RULES, "all"}):
        yield f'{IGNORE_PROPERTY} of "{first_users[code]}": {misspelt(code, "code", RULES)}'


def flag_scene(scene: Scene, path: str = "") -> FileReport:
    """Flag Overlaps: every pair of colliders that the settings do not excuse."""
    report = _blank_report(scene, path)
    steps = checking_colliders(scene.colliders, scene.settings, scene.y_down, up=scene.up)
    findings, report.error = finish(steps)
    report.findings = [*map(_located, findings), *scene.problems]
    return report


def _blank_report(scene: Scene, path: str) -> FileReport:
    return FileReport(
        path,
        scene.colliders,
        warnings=[*scene.warnings],
        axes=(0, 3 - scene.up) if scene.is_solid else scene.plane,
        y_down=scene.y_down,
        unread=scene.unread,
        choices=scene.choices,
        scene=scene,
    )


def _located(finding: Finding) -> Finding:
    """With where to look in the level's own editor, if it has one."""
    places = [it.place.record() for it in finding.pair or finding.nodes if it.place]
    if not places or "places" in finding.details:
        return finding
    message = finding.message
    if point := finding.details.get("point"):
        digits = 1 if len(point) == 2 else 2
        message += f", at ({', '.join(f'{round(value, digits) + 0.0:.10g}' for value in point)})"
    return finding._replace(message=message, details={**finding.details, "places": places})
