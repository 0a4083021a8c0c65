"""The errors we raise. Each message names the cause in words fit to show a user."""


class SpiritLevelError(ValueError):
    """Input that has no answer."""


class GeometryError(SpiritLevelError):
    """A shape, matrix or plane that is not one: NaN, a zero normal, a self-crossing ring."""


class ParseError(SpiritLevelError):
    """Text or a file that cannot be read."""


class AmbiguousTextError(ParseError):
    """Text that has several readings; the message says what would settle it."""


class ChoiceNeededError(AmbiguousTextError):
    """Text that the choice of a convention or a part would settle."""
