"""Knows which event is being answered, and with RULECUE_DEBUG=1 prints its steps to stderr."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")

_MAX_SHOWN = 2000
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
        print(f"rulecue {_event}: {name} ({milliseconds:.1f} ms): {ascii(result)[:_MAX_SHOWN]}", file=sys.stderr)
        _last_step_at = time.perf_counter()
    return result


def show_error(error: BaseException) -> None:
    if _is_on:
        import traceback

        traceback.print_exception(error)
