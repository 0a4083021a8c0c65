"""Every development task. Each sets up what it needs under .venv/, given Python 3.11 or 3.13.

  demo               mirror half of a map, plant faults in it, find them and mend them
  test [ARG...]      run pytest
  lint               run Ruff on all code and Pyright on the source
  build              build and validate the extension's zip, in dist/
  bench [ROW...]     time Spirit Level beside its peers
  exactness FILE...  count the objects of your own scenes that are mirrored exactly
  pictures           redraw the manual's pictures

Put `--blender 4.2` (or 4.5, 5.2, 5.3, none) before the task to choose the version of Blender.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON_FOR = {"4.2": "3.11", "4.5": "3.11", "5.2": "3.13", "5.3": "3.13"}
RUNNING = "{}.{}".format(*sys.version_info)
SCRIPTS = ("demo", "build", "bench", "exactness")


def run(*command: object, **options: Path) -> None:
    if status := subprocess.call([str(part) for part in command], **options):
        sys.exit(status)


def find_python(version: str) -> list[str]:
    if version == RUNNING:
        return [sys.executable]
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
    candidates = [[f"python{version}"], ["py", f"-{version}"]]
    candidates += [[str(path)] for path in sorted(pyenv.glob(f"{version}.*/bin/python"))]
    for command in candidates:
        if (
            shutil.which(command[0])
            and not subprocess.run([*command, "-V"], capture_output=True).returncode
        ):
            return command
    sys.exit(f"This version of Blender needs Python {version}, which was not found on the PATH.")


def environment(name: str, version: str, *requirements: str) -> Path:
    """Its Python. It is set up again whenever pyproject.toml has changed."""
    home = ROOT / ".venv" / name
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = home / hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not stamp.exists():
        print(f"Setting up .venv/{name}; the first time, this downloads a lot.", flush=True)
        run(*find_python(version), "-m", "venv", home)
        run(
            python,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            *requirements,
            cwd=ROOT,
        )
        stamp.touch()
    return python


def with_blender(version: str) -> Path:
    if version == "none":
        return environment("no-blender", RUNNING, "--editable", ".[test]")
    if version not in PYTHON_FOR:
        sys.exit(f"--blender takes one of: {', '.join(PYTHON_FOR)}, none")
    return environment(
        f"blender-{version}", PYTHON_FOR[version], "--editable", ".[test]", f"bpy=={version}.*"
    )


def lint() -> None:
    # The stubs are named bpy too, so they cannot share an environment with the real thing.
    python = environment("lint", RUNNING, "--editable", ".[lint]")
    run(python, "-m", "ruff", "check", ".", cwd=ROOT)
    run(python, "-m", "ruff", "format", "--check", ".", cwd=ROOT)
    run(python, "-m", "pyright", "--pythonpath", python, cwd=ROOT)


def main(arguments: list[str]) -> None:
    blender = "4.5" if RUNNING == "3.11" else "5.2"
    if arguments[:1] == ["--blender"] and len(arguments) > 1:
        _, blender, *arguments = arguments
    task, *rest = arguments or [""]
    if task == "lint":
        lint()
    elif task == "test":
        without = ["--ignore=tests/addon"] if blender == "none" else []
        run(with_blender(blender), "-m", "pytest", *without, *rest, cwd=ROOT)
    elif task in SCRIPTS:
        run(with_blender(blender), ROOT / "scripts" / f"{task}.py", *rest)
    elif task == "pictures":
        run(with_blender("none"), ROOT / "scripts" / "pictures", *rest)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
