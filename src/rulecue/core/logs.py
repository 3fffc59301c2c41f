"""Logs rulecue's own failures to errors.log and, with RULECUE_DEBUG=1, each step of an event to debug.log."""

from __future__ import annotations

import os
import sys
import time

from rulecue import __version__
from rulecue.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")

_MAX_SHOWN = 2000
_MAX_DEBUG_LOG_BYTES = 4 << 20
_is_debugging = os.environ.get("RULECUE_DEBUG") == "1"
_event = "command"
_last_step_at = time.perf_counter()

_ERROR_LOG = "errors.log"
_MAX_ERROR_LOG_BYTES = 64 << 10
_MAX_FRAMES = 12


def begin_event(host: str, event: str = "") -> None:
    """Set the host and the event that later log lines are about, and restart the timer for steps."""
    global _event, _last_step_at
    _event, _last_step_at = f"{host} {event}".strip(), time.perf_counter()


def step(name: str, result: Result) -> Result:
    """Return a step's result unchanged. With RULECUE_DEBUG=1, also log it with the time since the step before."""
    global _last_step_at
    if _is_debugging:
        milliseconds = (time.perf_counter() - _last_step_at) * 1000
        _debug(f"rulecue {_event}: {name} ({milliseconds:.1f} ms): {ascii(result)[:_MAX_SHOWN]}\n")
        _last_step_at = time.perf_counter()
    return result


def _debug(text: str) -> None:
    """Write to stderr and to debug.log, since hosts and the registered hook lines discard stderr."""
    sys.stderr.write(text)
    state.append("debug.log", text, limit=_MAX_DEBUG_LOG_BYTES)


def error_log_path() -> str:
    """Return the path of the log of failures, which `rulecue doctor` shows."""
    return state.folder(_ERROR_LOG)


def record_error(error: BaseException) -> None:
    """Add a line to the log of failures. It leaves out the error's message, which may quote the user's code."""
    if _is_debugging:
        import traceback

        _debug("".join(traceback.format_exception(error)))
    when = time.strftime("%Y-%m-%d %H:%M:%S")
    where = " > ".join(_frames(error)[-_MAX_FRAMES:])
    line = f"{when} rulecue {__version__} {_event}: {_cause(error)} at {where}\n"
    state.append(_ERROR_LOG, line, limit=_MAX_ERROR_LOG_BYTES)


def _cause(error: BaseException) -> str:
    detail = getattr(error, "strerror", None) or getattr(error, "sqlite_errorname", None)
    if isinstance(error, ImportError):
        detail = error.name
    return f"{type(error).__name__} ({detail})" if detail else type(error).__name__


def _frames(error: BaseException) -> list[str]:
    frames = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        folder, file = os.path.split(code.co_filename)
        frames.append(f"{os.path.basename(folder)}/{file}:{trace.tb_lineno} {code.co_name}")
        trace = trace.tb_next
    return frames
