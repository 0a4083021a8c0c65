"""Operators that may take long: they show their progress, and Esc cancels them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any, cast

import bpy
from bpy.types import Context, Event, Window

from ...core.progress import Steps, finish
from ..access import window_manager
from ..check.live import monitor
from ..write.unkeyed import update_keeping_unkeyed
from .base import BaseOperator, cursor_progress

# Seconds. Work that ends this soon shows no progress, which would only flicker.
_PATIENCE = 0.5
# Seconds of work between two looks at the keyboard, at least and at most.
_TURN, _LONGEST_TURN = 0.1, 0.7


class Job:
    """Work that is done a turn at a time. It keeps its result, or its error, until asked."""

    def __init__(self, steps: Steps[Any]) -> None:
        self.share, self._steps = 0.0, steps
        self._result: Any = None
        self._error: Exception | None = None

    def advance(self, seconds: float) -> bool:
        """True once it has ended."""
        deadline = perf_counter() + seconds
        try:
            while True:
                self.share = max(self.share, next(self._steps))
                if perf_counter() >= deadline:
                    return False
        except StopIteration as end:
            self._result = end.value
        except Exception as error:
            self._error = error
        return True

    def result(self) -> Any:
        if self._error:
            raise self._error
        return self._result

    def stop(self) -> None:
        self._steps.close()


class LongRunning(BaseOperator):
    """Has `steps` in place of `run`. For a script, and in the redo panel, they run in one go.

    Between steps Blender redraws but takes no input, so the scene stays as the work left it.
    """

    _ended: Job | None = None
    _cleanup = ExitStack()
    """Empty until the work starts, since a dialog or a file browser can be cancelled before."""

    def steps(self, context: Context) -> Steps[bool | None]:
        """Esc can come at any `yield`: change things in a transaction, or after the last one."""
        raise NotImplementedError

    def run(self, context: Context) -> bool | None:
        ended, self._ended = self._ended, None
        if ended:
            return ended.result()
        with cursor_progress() as show:
            return finish(self.steps(context), show)

    def execute(self, context: Context) -> set[Any]:
        if not self._is_from_the_user(context):
            return super().execute(context)
        self._job = Job(self._from_the_start(context))
        if self._job.advance(_PATIENCE):
            return self._conclude(context)
        with ExitStack() as cleanup:
            cleanup.enter_context(monitor.paused())
            cleanup.callback(self._job.stop)
            self._hand_back()
            cleanup.enter_context(cursor_progress())
            cleanup.enter_context(_status_bar_progress(context, self.bl_label, self._job))
            timer = window_manager().event_timer_add(0.001, window=cast(Window, context.window))
            cleanup.callback(window_manager().event_timer_remove, timer)
            window_manager().modal_handler_add(self)
            self._cleanup = cleanup.pop_all()
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        if event.type == "ESC":
            self.cancel(context)
            self.say("INFO", f"{self.bl_label} was cancelled, and nothing has changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        # A heavy scene is slow to redraw, which must not take most of the time.
        turn = min(max(_TURN, 4 * (perf_counter() - self._idle_since)), _LONGEST_TURN)
        if self._job.advance(turn):
            self._cleanup.close()
            return self._conclude(context)
        self._hand_back()
        window_manager().progress_update(self._job.share)
        _redraw_status_bar(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        """Blender also calls this before it closes the window or loads a file."""
        self._cleanup.close()

    def _hand_back(self) -> None:
        """Blender's own update would play the actions that the work has touched again."""
        self._idle_since = perf_counter()
        update_keeping_unkeyed()

    def _is_from_the_user(self, context: Context) -> bool:
        options: Any = self.options
        repeated = options.is_repeat or options.is_repeat_last
        return bool(
            options.is_invoke and not repeated and not bpy.app.background and context.window
        )

    def _from_the_start(self, context: Context) -> Steps[bool | None]:
        self.take_defaults(context)
        return (yield from self.steps(context))

    def _conclude(self, context: Context) -> set[Any]:
        """The result or the error goes the way of any operator's, by `run`."""
        self._ended = self._job
        return super().execute(context)


@contextmanager
def _status_bar_progress(context: Context, label: str, job: Job) -> Iterator[None]:
    def draw(header: Any, _context: Context) -> None:
        bar = header.layout.row()
        bar.ui_units_x = 14
        bar.progress(factor=job.share, text=f"{label}: {job.share:.0%}")
        header.layout.label(text="Cancel", icon="EVENT_ESC")

    workspace: Any = context.workspace
    workspace.status_text_set(draw)
    try:
        yield
    finally:
        workspace.status_text_set(None)


def _redraw_status_bar(context: Context) -> None:
    """Python cannot reach the status bar's area, but clearing its text redraws it."""
    workspace: Any = context.workspace
    workspace.status_text_set_internal(None)
