"""Each server keeps an empty file while it runs, from which `doctor` learns of one that died under its host."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from rulecue.core import state
from rulecue.core.records import Record

_FOLDER = "servers"


class _Sign(Record):
    path: str
    host: str
    host_process: int
    server_process: int


@contextlib.contextmanager
def shown(host: str) -> Iterator[None]:
    for sign in _signs():
        is_replaced = sign.host_process == os.getppid()
        if not _is_running(sign.server_process) and (is_replaced or not _is_running(sign.host_process)):
            state.remove(sign.path)
    path = state.folder(_FOLDER, f"{host}-{os.getppid()}-{os.getpid()}")
    # On Windows, asking whether a process runs would signal it.
    if os.name == "posix":
        with contextlib.suppress(OSError):
            state.write(path, b"")
    try:
        yield
    finally:
        state.remove(path)


def hosts_without_server(host: str) -> list[int]:
    """The ids of the host's processes that still run, though their server has died."""
    signs = [sign for sign in _signs() if sign.host == host and _is_running(sign.host_process)]
    return sorted({sign.host_process for sign in signs if not _is_running(sign.server_process)})


def _signs() -> Iterator[_Sign]:
    try:
        names = os.listdir(state.folder(_FOLDER))
    except OSError:
        return
    for name in names:
        with contextlib.suppress(ValueError):
            host, host_process, server_process = name.split("-")
            yield _Sign(state.folder(_FOLDER, name), host, int(host_process), int(server_process))


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except (OSError, OverflowError):
        # Another user's process is none of ours.
        return False
    return True
