"""One thing that `doctor` found about a host."""

from __future__ import annotations

from dataclasses import dataclass

from rulecue.core.problems import ERROR

OK = "ok"


@dataclass(frozen=True)
class Result:
    level: str
    message: str
    fix: str = ""
    # Whether the hook will not run at all. That need not be an error where the host is not installed.
    stops_hook: bool = False


def broken(message: str, fix: str) -> Result:
    return Result(ERROR, message, fix, stops_hook=True)
