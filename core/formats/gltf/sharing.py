"""Changing a shared thing for some of its users only."""

from collections.abc import Hashable, Iterable
from copy import deepcopy
from typing import TypeVar

from .document import Json

Wish = TypeVar("Wish", bound=Hashable)


def unshare(items: list[Json], users: Iterable[tuple[Json, str, Wish | None]]) -> dict[int, Wish]:
    """Gives each wish an item of its own, and returns the wishes by item.

    A user is an object, its key that holds an item's index, and the change that it wants, if any.
    Users who agree go on sharing. The item itself stays with those who want no change.
    """
    groups: dict[int, dict[Wish | None, list[tuple[Json, str]]]] = {}
    for holder, key, wish in users:
        groups.setdefault(holder[key], {}).setdefault(wish, []).append((holder, key))
    wishes: dict[int, Wish] = {}
    for index, by_wish in groups.items():
        keeper = None if None in by_wish else next(iter(by_wish))
        for wish, holders in by_wish.items():
            if wish is None:
                continue
            if wish is keeper:
                wishes[index] = wish
                continue
            wishes[len(items)] = wish
            for holder, key in holders:
                holder[key] = len(items)
            items.append(deepcopy(items[index]))
    return wishes
