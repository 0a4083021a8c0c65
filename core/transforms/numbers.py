"""Numbers out of pasted text, whatever the locale and the editor did to it."""

import re
from collections.abc import Sequence
from itertools import accumulate
from math import isfinite

from ..errors import AmbiguousTextError, ParseError
from ..text_files import MAX_NESTING

MAX_TEXT_BYTES = 1_000_000

_EXPONENT = r"(?:[eE][-+]?\d++)?"
_WITH_DOT = rf"[-+]?(?:\d++\.?\d*+|\.\d++){_EXPONENT}"
_WITH_COMMA = rf"[-+]?\d++(?:,\d++)?{_EXPONENT}"
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:,\d{3})++(?:\.\d*+)?"
_SEPARATORS = r"[\s;()\[\]]++"
_NON_FINITE = re.compile(r"nan|inf|∞|#ind|null", re.IGNORECASE)
_LOOKALIKES = {
    **dict.fromkeys((0x2212, 0x2013, 0x2011), "-"),
    **dict.fromkeys((0x201C, 0x201D), '"'),
    **dict.fromkeys((0xFEFF, 0x200B, 0x200E, 0x200F, 0), ""),
    ord("\r"): "\n",
}


def cleaned(text: str) -> str:
    """Plain signs and quotes, with single spaces and newlines, after checking the limits."""
    if not isinstance(text, str):
        raise ParseError(f"expected text, not {type(text).__name__}")
    if len(text) > MAX_TEXT_BYTES or len(text.encode("utf-8", "replace")) > MAX_TEXT_BYTES:
        raise ParseError("the text is over the limit of 1 MB; copy just one transform")
    steps = (1 if bracket in "([{" else -1 for bracket in re.findall(r"[(){}\[\]]", text))
    if max(accumulate(steps, lambda depth, step: max(0, depth + step)), default=0) > MAX_NESTING:
        raise ParseError(f"the text is nested deeper than the limit of {MAX_NESTING} brackets")
    lines = (" ".join(line.split()) for line in text.translate(_LOOKALIKES).split("\n"))
    text = "\n".join(filter(None, lines))
    if not text:
        raise ParseError("the text is empty; copy a transform first")
    return text


def number(word: str, what: str) -> float:
    plain = word.strip('"').replace(",", ".")
    if re.fullmatch(rf"{_WITH_DOT}[fF]?", plain):
        value = float(plain.rstrip("fF"))
        if isfinite(value) and abs(value) < 1e39:
            return value
        raise ParseError(f"{what} holds {word!r:.40}, which is infinity to a 32-bit float")
    if _NON_FINITE.search(word):
        raise ParseError(f"{what} holds NaN or infinity: {word!r:.40}")
    raise ParseError(f"{what} holds {word!r:.40}, which is not a number")


def number_list(text: str, counts: Sequence[int], what: str) -> list[float]:
    """One of the allowed counts of numbers. The count tells decimal commas from separators."""
    if len(text) > 10_000:
        raise ParseError(f"{what} needs {' or '.join(map(str, counts))} numbers, not thousands")
    groups = [group.strip(",") for group in re.split(_SEPARATORS, text) if group.strip(",")]
    if len(groups) in counts and len(groups) > 1 and _has_thousands(groups, what):
        return [number(group.replace(",", ""), what) for group in groups]
    words = [word for group in groups for word in group.split(",") if word]
    values = [number(word, what) for word in words]
    if len(groups) in counts and all(re.fullmatch(_WITH_COMMA, group) for group in groups):
        return [number(group, what) for group in groups]
    if len(values) in counts:
        return values
    # Commas in both roles can be told apart only where a program printed a fixed precision.
    wholes, fractions = words[::2], words[1::2]
    fixed = len(set(map(len, fractions))) == 1 and re.fullmatch(r"\d{3,}", fractions[0])
    if fixed and "." not in text and len(wholes) == len(fractions) in counts:
        return [number(".".join(pair), what) for pair in zip(wholes, fractions, strict=True)]
    raise ParseError(f"{what} needs {' or '.join(map(str, counts))} numbers, not {len(values)}")


def named_numbers(text: str, names: Sequence[str], what: str) -> list[float]:
    """The values after `name=`, `name:` or `name `, in the order asked. A name may be a pattern."""
    words = []
    for name in names:
        pattern = rf'\b(?:{name})\b"?\s?[=:]?\s?([^\s,)}}>]++(?:,\d[^\s,)}}>]*+)*+)'
        found = re.findall(pattern, text, re.IGNORECASE)
        if len(found) != 1:
            raise ParseError(f"{what} needs one {name.split('|')[0]}, not {len(found)}")
        words.append(found[0])
    thousands = _has_thousands(words, what)
    return [number(word.replace(",", "") if thousands else word, what) for word in words]


def _has_thousands(words: list[str], what: str) -> bool:
    """Whether the commas within these numbers part thousands, rather than decimals."""
    with_commas = [word for word in words if "," in word]
    if not with_commas or not all(re.fullmatch(_GROUPED, word) for word in with_commas):
        return False
    if any("." in word or word.count(",") > 1 for word in words):
        return True
    if len(with_commas) < len(words):
        raise AmbiguousTextError(
            f"in {what}, the comma of {with_commas[0]} could mark thousands or decimals; "
            "write it with a point or without the comma"
        )
    return False  # Engines print three decimals, and seldom three numbers in the thousands.


def only_match(pattern: str, text: str) -> re.Match[str] | None:
    """A text that holds several transforms does not say which is meant."""
    matches = re.finditer(pattern, text)
    first = next(matches, None)
    if next(matches, None):
        raise AmbiguousTextError("the text holds several transforms; copy just one")
    return first


def bracketed(opening: str, text: str) -> str | None:
    """What lies between the bracket that ends the pattern `opening` and its partner."""
    match = only_match(opening, text)
    if match is None:
        return None
    depth = 1
    for bracket in re.compile(r"[(){}\[\]]").finditer(text, match.end()):
        depth += 1 if bracket[0] in "([{" else -1
        if not depth:
            return text[match.end() : bracket.start()]
    raise ParseError(f"the text is cut short: {match[0].strip()!r:.40} is never closed")
