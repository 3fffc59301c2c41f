"""Knows which event is being answered, and with RULECUE_DEBUG=1 prints its steps to stderr and to debug.log."""

from __future__ import annotations

import os
import sys
import time

from rulecue.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")

_MAX_SHOWN = 2000
_MAX_LOG_BYTES = 4 << 20
_is_on = os.environ.get("RULECUE_DEBUG") == "1"
_event = "command"
_last_step_at = time.perf_counter()


def begin(host: str, event: str = "") -> None:
    global _event, _last_step_at
    _event, _last_step_at = f"{host} {event}".strip(), time.perf_counter()


def current_event() -> str:
    return _event


def step(name: str, result: Result) -> Result:
    """Pass a step's result on, showing it and the time since the step before."""
    global _last_step_at
    if _is_on:
        milliseconds = (time.perf_counter() - _last_step_at) * 1000
        _show(f"rulecue {_event}: {name} ({milliseconds:.1f} ms): {ascii(result)[:_MAX_SHOWN]}\n")
        _last_step_at = time.perf_counter()
    return result


def show_error(error: BaseException) -> None:
    if _is_on:
        import traceback

        _show("".join(traceback.format_exception(error)))


def _show(text: str) -> None:
    """Hosts and the registered hook lines drop stderr, hence the file."""
    sys.stderr.write(text)
    state.append("debug.log", text, limit=_MAX_LOG_BYTES)
