"""Speaks as much of MCP as a hook needs: the greeting, and calls of one tool.

The tool is not listed, so the model never learns of it. Both hosts let a hook call it all the same. The MCP SDK is not
used: it is optional, and the host would wait a second for it to load before the first prompt.
"""

from __future__ import annotations

import collections
import contextlib
import json
import queue
import signal
import sys
import threading
import time

from rulecue import __version__
from rulecue.core import debug, error_log
from rulecue.hook import served
from rulecue.hook.resident import presence
from rulecue.hook.resident.worker import Worker
from rulecue.hosts import resident
from rulecue.hosts.payloads import string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.flags import Flags
    from rulecue.hosts.host import Json

_PROTOCOLS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_PARSE_ERROR, _NO_SUCH_METHOD, _BAD_PARAMETERS = -32700, -32601, -32602
# From an event's arrival. It is above the worker's own deadline, and below the host's timeout: an answer that came
# after that would count as delivered, and never be read.
_PATIENCE_SECONDS = 8
# No command hook is this many events behind the server.
_FLAGS_KEPT = 64


class _Refusal(Exception):
    """The arguments are a JSON-RPC error's code and message."""


def serve(host: str) -> None:
    """Until the host closes the input."""
    debug.begin(host, "server")
    # A host may end its servers with a signal, which is as orderly an end as any.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arrivals: queue.SimpleQueue[tuple[bytes, float]] = queue.SimpleQueue()
    threading.Thread(target=_read_lines, args=(arrivals,), daemon=True).start()
    with (
        contextlib.suppress(BrokenPipeError, KeyboardInterrupt),
        contextlib.closing(_Server(host)) as server,
        presence.shown(host),
    ):
        while True:
            line, arrived = arrivals.get()
            if not line:
                return
            if line.strip() and (response := server.respond(line, arrived)):
                sys.stdout.buffer.write(f"{json.dumps({'jsonrpc': '2.0', **response})}\n".encode())
                sys.stdout.buffer.flush()


def _read_lines(arrivals: queue.SimpleQueue[tuple[bytes, float]]) -> None:
    """In a thread, so that the time that an event waits behind others is known."""
    try:
        for line in sys.stdin.buffer:
            arrivals.put((line, time.monotonic()))
    finally:
        arrivals.put((b"", 0))


class _Server:
    def __init__(self, host: str) -> None:
        self._host = host
        self._worker = Worker(host)
        self._taken: collections.deque[tuple[Flags, str]] = collections.deque()
        self._worker.start()

    def respond(self, line: bytes, arrived: float) -> Json | None:
        """None for a notification."""
        try:
            request = json.loads(line.decode("utf-8", "surrogateescape"))
        except (ValueError, RecursionError):
            request = None
        if not isinstance(request, dict):
            return {"id": None, "error": {"code": _PARSE_ERROR, "message": "not a JSON object"}}
        if "id" not in request or "method" not in request:
            return None
        try:
            return {"id": request["id"], "result": self._result(request, arrived)}
        except _Refusal as refusal:
            code, message = refusal.args
            return {"id": request["id"], "error": {"code": code, "message": message}}

    def _result(self, request: Json, arrived: float) -> Json:
        method, parameters = request["method"], request.get("params")
        if method == "initialize":
            asked = string(parameters, "protocolVersion")
            return {
                "protocolVersion": asked if asked in _PROTOCOLS else _PROTOCOLS[-1],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": resident.SERVER, "version": __version__},
            }
        if method == "ping":
            return {}
        if method == "tools/list":
            return {"tools": []}
        if method != "tools/call":
            raise _Refusal(_NO_SUCH_METHOD, "no such method")
        is_ours = isinstance(parameters, dict) and parameters.get("name") == resident.TOOL
        if not is_ours or not isinstance(request["params"].get("arguments"), dict):
            raise _Refusal(_BAD_PARAMETERS, "no such tool, or no arguments")
        return {"content": [{"type": "text", "text": self._answer(request["params"], arrived)}]}

    def _answer(self, call: Json, arrived: float) -> str:
        try:
            seconds_left = arrived + _PATIENCE_SECONDS - time.monotonic()
            if seconds_left <= 0:
                raise TimeoutError(0, f"an event waited over {_PATIENCE_SECONDS} s for its turn")
            payload = resident.payload_of(self._host, call["arguments"], call.get("_meta"))
            self._take(payload)
            return self._worker.ask(json.dumps(payload), seconds_left)
        except Exception as error:
            error_log.add(error)
            return "{}"

    def _take(self, payload: Json) -> None:
        if flag := served.flag_for(payload):
            flags = served.flags_of(self._host, payload)
            flags.mark(flag)
            self._taken.append((flags, flag))
            self._forget(keep=_FLAGS_KEPT)

    def _forget(self, *, keep: int) -> None:
        while len(self._taken) > keep:
            flags, flag = self._taken.popleft()
            flags.drop(flag)

    def close(self) -> None:
        self._forget(keep=0)
        self._worker.stop()
