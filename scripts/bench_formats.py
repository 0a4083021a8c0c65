"""Reading a Tiled map, beside PyTMX."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from peers import Row, versus

from spirit_level.core import read_level

THICKET = Path(__file__).resolve().parents[2] / "shared/data/native/tiled/thicket/Thicket.tmx"


def reading() -> Iterator[Row]:
    """We also place every shape, which PyTMX leaves to the game."""
    import pytmx

    def same_cells(level: Any, loaded: pytmx.TiledMap) -> bool:
        theirs = Counter(
            (layer.name, (x, y))
            for layer in loaded.layers
            if isinstance(layer, pytmx.TiledTileLayer)
            for x, y, gid in layer
            for _ in (loaded.get_tile_properties_by_gid(gid) or {}).get("colliders", ())
        )
        return theirs == Counter((c.layer, c.place.cell) for c in level.colliders if c.place.cell)

    if THICKET.exists():
        ours, peer = partial(read_level, THICKET), partial(pytmx.TiledMap, str(THICKET))
        yield "Reading Thicket.tmx, against PyTMX", versus(ours, peer, 15, same=same_cells)
