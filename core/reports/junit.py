"""JUnit XML: a suite for each file, and a failed case for each finding."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..check.report import FileReport
from ..rules.registry import report_order
from .plain import printable, summary


def xml_text(root: Element) -> str:
    """In ASCII with character references, so that no locale can garble it."""
    for element in root.iter():
        element.text = element.text and _legal(element.text)
        element.attrib = {key: _legal(value) for key, value in element.attrib.items()}
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root).decode("ascii") + "\n"


def _legal(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def junit_report(reports: Sequence[FileReport]) -> str:
    root = Element("testsuites", name="spirit-level")
    for report in reports:
        suite = SubElement(root, "testsuite", name=report.path)
        # Jenkins takes all before a class name's last dot for a package.
        shared = {"classname": report.path.replace(".", "_"), "file": report.path}
        names: Counter[str] = Counter()
        for finding in sorted(report.findings, key=report_order):
            name = f"{finding.code}: {', '.join(finding.objects)}"
            names[name] += 1
            name += f" [{names[name]}]" * (names[name] > 1)
            case = SubElement(suite, "testcase", shared, name=name)
            SubElement(
                case, "failure", type=finding.code, message=finding.message
            ).text = finding.message
        if report.error or not report.findings:
            case = SubElement(suite, "testcase", shared, name="check")
            if report.error:
                SubElement(case, "error", message=report.error).text = report.error
        SubElement(suite, "system-out").text = "\n".join([summary(report), *report.warnings])
    for element in (root, *root):
        for key, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(key, str(len(element.findall(f".//{tag}"))))
    return xml_text(root)
