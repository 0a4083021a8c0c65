"""The tolerances that several parts share, each with its unit and reason."""

# Scene units. Far below what a player can feel, far above 32-bit rounding near the origin.
DEFAULT_TOLERANCE = 1e-4

# Scene units. How far off a counterpart may be by default: a millimetre, which no player sees.
SYMMETRY_TOLERANCE = 1e-3

# Per unit of distance from the origin. Blender stores 32-bit floats, so a seam between two
# placed objects can be off by one step of them, and by another once a parent is multiplied in.
FLOAT32_ALLOWANCE = 2.0**-22

# Per unit of distance from the origin: what our own 64-bit arithmetic may lose in one
# measurement. A verdict closer than this is settled in exact arithmetic.
FLOAT64_NOISE = 2.0**-47

# Scene units. Products of two coordinates must stay finite.
MAX_COORDINATE = 1e100

# Radians. Axes that lean less than this are square: it moves a vertex by 1e-4 of its object's
# size, and clears both 32-bit rounding and matrices printed to five decimals.
SKEW_TOLERANCE = 1e-4

# An axis shorter than this is flat to an engine's physics, and 32-bit matrices cannot invert it.
ZERO_SCALE = 1e-8
