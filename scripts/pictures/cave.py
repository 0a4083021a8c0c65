"""The manual's 2D level: a Tiled map with overlaps, a gap and a step."""

from pathlib import Path

ROWS = [
    r"################################",
    r"#######......##########......###",
    r"####............................",
    r"##..............................",
    r"#...................####........",
    r"#...............................",
    r"#.......###.....................",
    r"#............................../",
    r"#............................./#",
    r"#.........../###\.......########",
    r"##################...###########",
    r"################################",
]
TILES = ".#/\\"

MAP = """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" width="32" height="12" tilewidth="16" tileheight="16">
 <tileset firstgid="1" name="Rock" tilewidth="16" tileheight="16" tilecount="3" columns="3">
  <tile id="0"><objectgroup><object x="0" y="0" width="16" height="16"/></objectgroup></tile>
  <tile id="1"><objectgroup>
   <object x="0" y="0"><polygon points="0,16 16,16 16,0"/></object>
  </objectgroup></tile>
  <tile id="2"><objectgroup>
   <object x="0" y="0"><polygon points="0,0 0,16 16,16"/></object>
  </objectgroup></tile>
 </tileset>
 <layer id="1" name="Ground" width="32" height="12"><data encoding="csv">
{cells}
 </data></layer>
 <objectgroup id="2" name="Things">
  <object id="1" name="Boulder" x="60" y="142" width="24" height="24"><ellipse/></object>
  <object id="2" name="Crate" x="324" y="53" width="12" height="14"/>
  <object id="3" name="Bridge" x="288" y="159" width="47.5" height="5"/>
 </objectgroup>
</map>
"""


def write_cave(path: Path) -> Path:
    cells = ",\n".join(",".join(str(TILES.index(cell)) for cell in row) for row in ROWS)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(MAP.format(cells=cells), encoding="utf-8")
    return path
