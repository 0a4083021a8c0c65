"""Spirit Level: a Blender extension, and the Python package that holds its maths.

Nothing here needs Blender until `register` is called, so `spirit_level.core` imports anywhere.
"""

__version__ = "2.0.0"


def register() -> None:
    from .addon import registration
    from .cli import main

    registration.register(main)


def unregister() -> None:
    from .addon import registration

    registration.unregister()
