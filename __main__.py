"""`python -m spirit_level`."""

from .cli import run

if __name__ == "__main__":
    run()
