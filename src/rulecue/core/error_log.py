"""The record of rulecue's own failures, for `rulecue doctor` and for bug reports."""

from __future__ import annotations

import os
import time

from rulecue import __version__
from rulecue.core import debug, state

_NAME = "errors.log"
_MAX_BYTES = 64 << 10
_MAX_FRAMES = 12


def path() -> str:
    return state.folder(_NAME)


def add(error: BaseException) -> None:
    """Keep a line. It leaves out the error's message, which may quote the user's code."""
    debug.show_error(error)
    when = time.strftime("%Y-%m-%d %H:%M:%S")
    where = " > ".join(_frames(error)[-_MAX_FRAMES:])
    line = f"{when} rulecue {__version__} {debug.current_event()}: {_cause(error)} at {where}\n"
    state.append(_NAME, line, limit=_MAX_BYTES)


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
