"""Every format of report: quiet, complete, from the registry, and with names that stay text."""

import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from command_line import write_list
from editor_files import BOX, SQUARE, body, node, objects, tmx, tscn

from spirit_level.cli import main
from spirit_level.core.check.keys import REPORT_FORMATS
from spirit_level.core.rules import registry
from spirit_level.core.rules.registry import RULES
from spirit_level.core.scene.findings import Finding

ODD = ["</p><script>alert(1)</script>\"&'", "壁\n::stop-commands::x 50%\x1b\ud800"]


@pytest.fixture
def game(tmp_path):
    """One error, 20 notes and 30 clean files."""
    walls = [body(f"Wall{n}", position=f"Vector2({15 * n}, {9 * (n % 2)})") for n in range(21)]
    twins = [body(name, position="Vector2(0, 99)") for name in ("Crate", "Copy")]
    tscn(tmp_path, SQUARE, node("/Level", "Node2D"), *walls, *twins)
    for number in range(30):
        tscn(tmp_path, node("/Menu", "Control"), file=f"menus/{number}.tscn")
    return tmp_path


def test_text_has_each_error_at_its_line_a_few_notes_and_one_total(game, check):
    status, out, err = check()
    lines = out.splitlines()
    (at,) = re.findall(r'^level\.tscn:(\d+): duplicate: "Copy"', out, re.MULTILINE)
    assert '"Copy"' in (game / "level.tscn").read_text().splitlines()[int(at) - 1]
    assert (status, err, out.count("note (overlap)"), "20 overlaps" in out) == (1, "", 4, True)
    assert len(lines) < 12
    assert re.fullmatch(
        r"Checked 31 files with 23 colliders.*: 1 error \(1 fixable with --fix\), 20 notes",
        lines[-1],
    )
    assert check("--verbose")[1].count("note (overlap)") == 20


def test_notes_fail_only_under_strict(game, check):
    assert [check("--ignore", "duplicate", *flags)[0] for flags in ([], ["--strict"])] == [0, 1]
    findings = json.loads(check("--format", "json")[1])["files"][0]["findings"]
    assert [finding["severity"] for finding in findings] == ["error"] + ["note"] * 20
    suites = ElementTree.fromstring(check("--format", "junit")[1])
    assert (suites.get("failures"), suites.findtext(".//system-out").count("note (")) == ("1", 20)


def test_colour_is_for_terminals_and_those_who_ask(game, check, monkeypatch):
    plain = check()[1]
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    coloured = check("-o", "report.txt")[1]
    assert (
        re.sub(r"\x1b\[[\d;]*m", "", coloured)
        == plain
        == (game / "report.txt").read_text()
        != coloured
    )
    monkeypatch.setenv("NO_COLOR", "1")
    assert check()[1] == plain


def test_past_ten_errors_githubs_log_and_summary_name_each_file(tmp_path, check, monkeypatch):
    for number in range(14):
        path = tmx(tmp_path, objects(BOX, BOX, name="&lt;b&gt;"), file=f"maps/{number},x.tmx")
    line = path.read_text().splitlines().index(BOX) + 2
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    status, out, _ = check("maps", "gone.tscn", "--format", "github")
    errors = re.findall(
        r"^::error file=(.*),line=(\d+),title=duplicate::(.*?): ", out, re.MULTILINE
    )
    expected = [(f"maps/{n}%2Cx.tmx", str(line), f"maps/{n},x.tmx:{line}") for n in range(14)]
    assert (status, sorted(errors)) == (2, sorted(expected))
    assert "::error file=gone.tscn,line=1,title=not checked::gone.tscn:1: there is no" in out
    summary = (tmp_path / "summary.md").read_text()
    assert (summary.count("<td>duplicate</td>"), "<b>" in summary, "\n\n<" in summary) == (
        14,
        False,
        False,
    )


def test_junit_cases_are_unique_under_the_files_name(tmp_path, check):
    write_list(tmp_path / "v1.2.json", ("A", 0), ("A", 0.2), ("A", 0.4))
    cases = ElementTree.fromstring(check("--all-pairs", "--format", "junit")[1]).findall(
        ".//testcase"
    )
    assert len({case.get("name") for case in cases}) == len(cases) == 3
    assert {(it.get("classname"), it.get("file")) for it in cases} == {("v1_2_json", "v1.2.json")}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_every_report(tmp_path, check):
    records = [
        {"name": name, "type": "circle", "center": [x, 0], "radius": 1}
        for x, name in enumerate(ODD)
    ]
    (tmp_path / "a&b.json").write_text(json.dumps({"colliders": records}))
    out = {form: check("--format", form, "--svg", "map.svg")[1] for form in REPORT_FORMATS}
    assert json.loads(out["json"])["files"][0]["findings"][0]["objects"] == ODD
    assert not any("\x1b" in text or "\n::stop" in text for text in out.values())
    assert all(line.startswith("::") for line in out["github"].splitlines()[1:])
    page = Page(out["html"])
    assert [tag for tag, _ in page.tags].count("script") == 1
    failure = ElementTree.fromstring(out["junit"]).find(".//failure").get("message")
    drawn = "".join(ElementTree.parse("map.svg").getroot().itertext())
    for text in (out["text"], page.text, failure, drawn):
        assert ODD[0] in text
        assert "壁\\n::stop-commands::x 50%\\x1b" in text.replace("\n", "\\n")


@pytest.mark.parametrize("form", REPORT_FORMATS)
def test_reports_do_not_depend_on_the_order_of_colliders(form, tmp_path, check):
    tiles = [(f"T{index}", index * 0.6) for index in range(20)]
    one, other = (
        check(write_list(tmp_path / "a.json", *order), "--format", form)
        for order in (tiles, tiles[::-1])
    )
    assert one == other


def test_the_page_needs_no_network_and_has_a_picture_for_each_finding(game, check):
    assert check("--format", "html", "-o", "report.html")[0] == 1
    tags = Page((game / "report.html").read_text()).tags
    assert not [attributes for _, attributes in tags if attributes.keys() & {"src", "href"}]
    pictures = [tag for tag, attributes in tags if attributes.get("role") == "img"]
    assert len(pictures) == [tag for tag, _ in tags].count("article") == 21


def test_a_new_rule_shows_in_every_report(tmp_path, check, monkeypatch, capsys):
    def find(level):
        yield 1.0
        return [Finding("trial", (level.nodes[1].name,), "it is on trial", nodes=(level.nodes[1],))]

    monkeypatch.setitem(RULES, "trial", RULES["duplicate"]._replace(code="trial", find=find))
    for module in ("rules.registry", "reports.plain", "reports.text", "check.keys"):
        monkeypatch.setattr(
            f"spirit_level.core.{module}.CODES", tuple(registry.RULES), raising=False
        )
    tscn(tmp_path, SQUARE, node("/Level", "Node2D"), body("Crate"))
    for form in REPORT_FORMATS:
        status, out, _ = check("--format", form, "--svg", "map.svg")
        assert (status, "it is on trial" in out) == (1, True), form
    assert "it is on trial" in (tmp_path / "map.svg").read_text()
    assert (check("--ignore", "trial")[0], main(["rule"]), "trial" in capsys.readouterr().out) == (
        0,
        0,
        True,
    )


@pytest.mark.parametrize("code", RULES)
def test_each_code_is_explained_from_its_record(code, capsys):
    assert main(["rule", code.upper()]) == 0
    said, rule = "".join(capsys.readouterr().out.split()), RULES[code]
    texts = rule.finds, rule.why, rule.example, rule.remedy, rule.fix
    assert [text for text in texts if "".join(text.split()) not in said] == []


def test_an_unknown_code_is_told_the_nearest(capsys):
    assert (main(["rule", "overlaps"]), '"overlap"?' in capsys.readouterr().err) == (2, True)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_the_filter_runs_in_a_browser_under_the_pages_own_policy(game, check):
    page = check("--format", "html")[1].replace('id="words"', 'id="words" value="COPY level"')
    (game / "report.html").write_text(page)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom"
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        "chromium",
        *flags.split(),
        *as_root,
        f"--user-data-dir={game / '.profile'}",
        (game / "report.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert ("1 of 21 findings" in shown, shown.count("<article hidden")) == (True, 20)
