"""Redraws docs/pictures from the real product.

  python scripts/dev.py pictures [drawings] [rules] [screenshots]

The screenshots need what tests/window/run needs, on a screen of 1600 by 1000 pixels.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from cave import write_cave
from diagrams import DIAGRAMS
from drawing import terminal
from rule_page import write_rules

ROOT = Path(__file__).resolve().parents[2]


def _typed(line: str, folder: Path) -> list[str]:
    """What a terminal shows after one command."""
    command = [sys.executable, "-m", "spirit_level", *shlex.split(line)[1:]]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    return [
        f"$ {line}",
        *(done.stdout + done.stderr).splitlines(),
        "$ echo $?",
        str(done.returncode),
    ]


def drawings(target: Path, scratch: Path) -> None:
    for diagram in DIAGRAMS:
        (target / f"{diagram.__name__}.svg").write_text(diagram(), encoding="utf-8")
    cave = write_cave(scratch / "levels" / "cave.tmx")
    session = _typed("spirit-level check levels --strict --write-baseline known.json", scratch)
    session += ["", "# An edit pushes the bridge into the rock."]
    cave.write_text(cave.read_text(encoding="utf-8").replace('x="288"', 'x="285"'), "utf-8")
    session += _typed("spirit-level check levels --strict --baseline known.json", scratch)
    (target / "gate.svg").write_text(terminal(session), encoding="utf-8")


def rules(target: Path, scratch: Path) -> None:
    write_rules(target.parent, scratch)


def screenshots(target: Path, scratch: Path) -> None:
    subprocess.run([ROOT / "tests" / "window" / "run", scratch, "manual"], check=True)
    for shot in scratch.glob("manual_*.png"):
        small = target / shot.name.removeprefix("manual_")
        subprocess.run(
            ["convert", shot, "-strip", "+dither", "-colors", "255", f"PNG8:{small}"], check=True
        )


def main(names: list[str]) -> None:
    jobs = {job.__name__: job for job in (drawings, rules, screenshots)}
    if not set(names) <= set(jobs):
        sys.exit(__doc__)
    target = ROOT / "docs" / "pictures"
    target.mkdir(parents=True, exist_ok=True)
    for name in names or jobs:
        with tempfile.TemporaryDirectory() as scratch:
            jobs[name](target, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
