"""Runs the resident mode: an MCP server that the host keeps alive, so that no event has to start a process.

It speaks only as much of MCP as a hook needs: the greeting of each revision, and calls of one tool. The tool is not
listed, so the model never learns of it, but both hosts let a hook call it. The MCP SDK is not used, because it is
optional and takes a second to load.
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
from rulecue.core.cache import stat_hash
from rulecue.core.flags import Flags
from rulecue.core.records import Record
from rulecue.hosts import resident
from rulecue.hosts.host import Json
from rulecue.hosts.payloads import string

_PROTOCOLS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
# From this revision on there is no handshake. Each request names its revision under this key of `_meta`.
_STATELESS_PROTOCOL, _PROTOCOL_KEY = "2026-07-28", "io.modelcontextprotocol/protocolVersion"
_SERVER_INFO = {"name": resident.SERVER, "version": rulecue.__version__}
_UNSUPPORTED_PROTOCOL = -32022
_PARSE_ERROR, _NO_SUCH_METHOD, _BAD_PARAMETERS = -32700, -32601, -32602
# An event is given up this long after it arrives. That is above the worker's own deadline and below the host's
# timeout, after which an answer would count as delivered and never be read.
_PATIENCE_SECONDS = 8
# Only the flags of the latest events are kept, since no command hook lags this far behind the server.
_FLAGS_KEPT = 64

_NO_ANSWER = "{}"

_MARKERS_FOLDER = "servers"


class _Refusal(Exception):
    """A request cannot be served. The arguments are the JSON-RPC error's code and message."""


def serve(host: str) -> None:
    """Answer requests from stdin until the host closes it."""
    logs.begin_event(host, "server")
    # A host may end its servers with a signal, and the server should then clean up as usual.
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
    """Queue each line of stdin with its time of arrival. This runs in a thread, so that waiting time is known."""
    try:
        for line in sys.stdin.buffer:
            arrivals.put((line, time.monotonic()))
    finally:
        arrivals.put((b"", 0))


class _Worker:
    """Runs the child process that answers the events.

    Codex never restarts a server that has ended. So whatever can crash, hang or go out of date runs in this child, and
    the server replaces it.
    """

    def __init__(self, host: str) -> None:
        # Without -P, Python would look for rulecue in the project first.
        self._command = [sys.executable, "-P", "-m", "rulecue", "hook", host, "--worker"]
        self._child: subprocess.Popen[bytes] | None = None
        self._code = 0

    def start(self) -> subprocess.Popen[bytes]:
        """Return the child process, starting a new one if the last has ended or rulecue has been upgraded."""
        code = stat_hash(rulecue.__file__)
        if self._child is None or self._child.poll() is not None or code != self._code:
            self.stop()
            self._code = code
            self._child = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return self._child

    def ask(self, line: str, seconds: float) -> str:
        """Send the child a line of JSON and return its answer, or an empty object if it fails or takes too long."""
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
        """Close the child's input, so that it ends once it has recorded its last answer. Kill it if it does not."""
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                child.communicate(timeout=1)
            child.kill()
            child.wait()


class _Server:
    """Answers JSON-RPC requests, and passes the events among them to the worker."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._worker = _Worker(host)
        self._taken: collections.deque[tuple[Flags, str]] = collections.deque()
        self._worker.start()

    def respond(self, line: bytes, arrived: float) -> Json | None:
        """Return the response to one request, or None for a notification, which gets none."""
        try:
            request = json.loads(line.decode("utf-8", "surrogateescape"))
        except (ValueError, RecursionError):
            request = None
        if not isinstance(request, dict):
            return {"id": None, "error": {"code": _PARSE_ERROR, "message": "not a JSON object"}}
        if "id" not in request or "method" not in request:
            return None
        parameters = request.get("params")
        protocol = string(parameters.get("_meta"), _PROTOCOL_KEY) if isinstance(parameters, dict) else ""
        if protocol and protocol not in (*_PROTOCOLS, _STATELESS_PROTOCOL):
            data = {"supported": [_STATELESS_PROTOCOL], "requested": protocol}
            error = {"code": _UNSUPPORTED_PROTOCOL, "message": "unsupported protocol version", "data": data}
            return {"id": request["id"], "error": error}
        try:
            result = self._result(request, arrived)
            return {"id": request["id"], "result": _stateless(result) if protocol == _STATELESS_PROTOCOL else result}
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
                "serverInfo": _SERVER_INFO,
            }
        if method == "server/discover":
            return _stateless({"supportedVersions": [_STATELESS_PROTOCOL], "capabilities": {"tools": {}}})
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
        """Set the flag which tells a command hook that the server is answering this event."""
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


def _stateless(result: Json) -> Json:
    """Return a result with the fields that the stateless revision requires. Only a tool's result has no cache hint."""
    cache_hint = {} if "content" in result else {"ttlMs": 0, "cacheScope": "private"}
    metadata = {"io.modelcontextprotocol/serverInfo": _SERVER_INFO}
    return result | cache_hint | {"resultType": "complete", "_meta": metadata}


class _Marker(Record):
    """An empty file whose name has a running server's host and the ids of both processes."""

    path: str
    host: str
    host_process: int
    server_process: int


@contextlib.contextmanager
def _marker_file(host: str) -> Iterator[None]:
    """Keep a marker file while the server runs, so that `doctor` can report a server that has died."""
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
    """Return the ids of the host's processes that still run, although their server has died."""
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
        # This includes another user's process, which cannot be our host or our server.
        return False
    return True
