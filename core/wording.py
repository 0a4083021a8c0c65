"""Counts and names, as messages show them."""

from unicodedata import category


def printable(text: str) -> str:
    """On one line, with what a terminal or XML would act on written as an escape."""
    if text.isprintable():
        return text
    unsafe = ("Cc", "Cs", "Cn", "Zl", "Zp")
    return "".join(ascii(char)[1:-1] if category(char) in unsafe else char for char in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
