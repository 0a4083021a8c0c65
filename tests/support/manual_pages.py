"""The manual's pages, and the examples in them."""

import re

import pytest
from shared_data import ROOT

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}


def blocks(language):
    return [
        pytest.param(code, id=f"{path.stem}-{number}")
        for path, text in PAGES.items()
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
    ]
