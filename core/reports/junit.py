"""JUnit XML: a suite for each file, and a failed case for each error."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..wording import printable
from .plain import remarks, summary
from .records import FileRecord, Run

XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def xml_text(root: Element) -> str:
    """In ASCII with character references, so that no locale can garble it."""
    for element in root.iter():
        element.text = element.text and _legal(element.text)
        element.attrib = {key: _legal(value) for key, value in element.attrib.items()}
    indent(root)
    return tostring(root).decode("ascii") + "\n"


def _legal(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def junit_report(run: Run) -> str:
    root = Element("testsuites", name="spirit-level")
    for file in run.files:
        _add_suite(root, file)
    for entry in run.passed_over:
        if entry.reason:
            suite = SubElement(root, "testsuite", name=entry.path)
            SubElement(_case(suite, entry.path, "check"), "skipped", message=entry.reason)
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, *root):
        for key, tag in tags.items():
            element.set(key, str(len(element.findall(f".//{tag}"))))
    return XML_DECLARATION + xml_text(root)


def _add_suite(root: Element, file: FileRecord) -> None:
    suite = SubElement(root, "testsuite", name=file.path)
    names: Counter[str] = Counter()
    for finding in file.errors:
        name = f"{finding.code}: {', '.join(finding.objects)}"
        names[name] += 1
        case = _case(suite, file.path, name if names[name] == 1 else f"{name} [{names[name]}]")
        failure = SubElement(case, "failure", type=finding.code, message=finding.message)
        failure.text = printable(finding.message)
    if file.error or not names:
        case = _case(suite, file.path, "check")
        if file.error:
            SubElement(case, "error", message=file.error).text = printable(file.error)
    notes = [f"note ({note.code}): {note.message}" for note in file.notes]
    SubElement(suite, "system-out").text = "\n".join(
        map(printable, [summary(file), *notes, *remarks(file)])
    )


def _case(suite: Element, path: str, name: str) -> Element:
    # Jenkins takes all before a class name's last dot for a package.
    return SubElement(suite, "testcase", classname=path.replace(".", "_"), file=path, name=name)
