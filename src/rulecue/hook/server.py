"""Speaks as much of MCP as a hook needs: the greeting, and calls of one tool.

The tool is not listed, so the model never learns of it. Both hosts let a hook call it all the same. The MCP SDK is not
used: it is optional, and the host would wait a second for it to load before the first prompt.
"""

import collections
import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

import rulecue
from rulecue.core import logs, state
from rulecue.core.cache import stamp
from rulecue.core.flags import Flags
from rulecue.core.records import Record
from rulecue.hosts import resident
from rulecue.hosts.host import Json
from rulecue.hosts.payloads import string

_PROTOCOLS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_PARSE_ERROR, _NO_SUCH_METHOD, _BAD_PARAMETERS = -32700, -32601, -32602
# From an event's arrival. It is above the worker's own deadline, and below the host's timeout: an answer that came
# after that would count as delivered, and never be read.
_PATIENCE_SECONDS = 8
# No command hook is this many events behind the server.
_FLAGS_KEPT = 64

_NO_ANSWER = "{}"

_MARKERS_FOLDER = "servers"


class _Refusal(Exception):
    """The arguments are a JSON-RPC error's code and message."""


def serve(host: str) -> None:
    """Until the host closes the input."""
    logs.begin_event(host, "server")
    # A host may end its servers with a signal, which is as orderly an end as any.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arrivals: queue.SimpleQueue[tuple[bytes, float]] = queue.SimpleQueue()
    threading.Thread(target=_read_lines, args=(arrivals,), daemon=True).start()
    with (
        contextlib.suppress(BrokenPipeError, KeyboardInterrupt),
        contextlib.closing(_Server(host)) as server,
        _marker_file(host),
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


class _Worker:
    def __init__(self, host: str) -> None:
        # Without -P, Python would look for rulecue in the project first.
        self._command = [sys.executable, "-P", "-m", "rulecue", "hook", host, "--worker"]
        self._child: subprocess.Popen[bytes] | None = None
        self._code = 0

    def start(self) -> subprocess.Popen[bytes]:
        """The child, which is new if the last one has ended or rulecue has been upgraded under it."""
        code = stamp(rulecue.__file__)
        if self._child is None or self._child.poll() is not None or code != self._code:
            self.stop()
            self._code = code
            self._child = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return self._child

    def ask(self, line: str, seconds: float) -> str:
        """The answer to a line of JSON, which is empty of content if the child fails or takes longer."""
        child = self.start()
        assert child.stdin and child.stdout
        deadline = threading.Timer(seconds, child.kill)
        deadline.start()
        try:
            child.stdin.write(f"{line}\n".encode())
            child.stdin.flush()
            answer = child.stdout.readline()
        except OSError:
            answer = b""
        finally:
            deadline.cancel()
        if not answer.endswith(b"\n"):
            self.stop()
            return _NO_ANSWER
        return answer.decode().strip()

    def stop(self) -> None:
        """The end of its input ends the child, once it has recorded its last answer."""
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                child.communicate(timeout=1)
            child.kill()
            child.wait()


class _Server:
    def __init__(self, host: str) -> None:
        self._host = host
        self._worker = _Worker(host)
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
                "serverInfo": {"name": resident.SERVER, "version": rulecue.__version__},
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
            logs.record_error(error)
            return _NO_ANSWER

    def _take(self, payload: Json) -> None:
        if flag := resident.server_flag(payload):
            flags = resident.flags_of(self._host, payload)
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


class _Marker(Record):
    path: str
    host: str
    host_process: int
    server_process: int


@contextlib.contextmanager
def _marker_file(host: str) -> Iterator[None]:
    for marker in _markers():
        is_replaced = marker.host_process == os.getppid()
        if not _is_running(marker.server_process) and (is_replaced or not _is_running(marker.host_process)):
            state.remove(marker.path)
    path = state.folder(_MARKERS_FOLDER, f"{host}-{os.getppid()}-{os.getpid()}")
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
    markers = [marker for marker in _markers() if marker.host == host and _is_running(marker.host_process)]
    return sorted({marker.host_process for marker in markers if not _is_running(marker.server_process)})


def _markers() -> Iterator[_Marker]:
    try:
        names = os.listdir(state.folder(_MARKERS_FOLDER))
    except OSError:
        return
    for name in names:
        with contextlib.suppress(ValueError):
            host, host_process, server_process = name.split("-")
            yield _Marker(state.folder(_MARKERS_FOLDER, name), host, int(host_process), int(server_process))


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except (OSError, OverflowError):
        # Another user's process is none of ours.
        return False
    return True
