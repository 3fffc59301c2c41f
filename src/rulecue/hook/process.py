"""Reads the host's events from stdin, answers them in time, and lets the host go on whatever happens."""

import gc
import json
import os
import sys
import threading

from rulecue import hosts
from rulecue.core import HOST_NAMES, logs
from rulecue.core.events import Answer
from rulecue.hook import pipeline
from rulecue.hook.storage import Storage
from rulecue.hosts import resident
from rulecue.hosts.host import Host
from rulecue.hosts.payloads import string

DEADLINE_SECONDS = 5
MAX_PAYLOAD_BYTES = 64 << 20


class PayloadTooLarge(Exception):
    """An event is longer than MAX_PAYLOAD_BYTES."""


def main(arguments: list[str]) -> None:
    """Answer one event for `rulecue hook HOST`.

    With `--lines` it answers a line of JSON at a time, for the plugins. With `--resident` it is an MCP server, whose
    child is started with `--worker`.
    """
    if not arguments or arguments[0] not in HOST_NAMES:
        os.write(2, f"rulecue hook: name a host: {', '.join(HOST_NAMES)}\n".encode())
    elif "--lines" in arguments:
        _answer_lines(hosts.get(arguments[0]))
    elif "--resident" in arguments or "--worker" in arguments:
        _run_resident(arguments[0], as_worker="--worker" in arguments)
    else:
        # The process ends too soon for garbage to matter.
        gc.disable()
        logs.begin_event(arguments[0])
        host = hosts.get(arguments[0])
        _start_deadline(host.empty_output)
        _answer(host, sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1), as_lines=False)


def off_switches() -> list[str]:
    """Return the environment variables, with their values, that turn the hook off."""
    switches = (("TRELLIS_HOOKS", "0"), ("TRELLIS_DISABLE_HOOKS", "1"))
    return [f"{name}={value}" for name, value in switches if os.environ.get(name) == value]


def _run_resident(name: str, *, as_worker: bool) -> None:
    if name not in resident.HOST_NAMES:
        os.write(2, f"rulecue hook: the resident mode is for {' and '.join(resident.HOST_NAMES)}\n".encode())
    elif as_worker:
        _answer_lines(resident.limited(hosts.get(name)))
    else:
        from rulecue.hook import server

        server.serve(name)


def _answer_lines(host: Host) -> None:
    """Answer each line of stdin as one event, until the input ends."""
    while line := sys.stdin.buffer.readline(MAX_PAYLOAD_BYTES + 1):
        finished = _start_deadline("")
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(1 << 20)
        _answer(host, line, as_lines=True)
        finished.set()


def _start_deadline(output: str) -> threading.Event:
    """Print `output` and exit, unless the returned event is set in time. Unconfirmed rules are sent again."""
    finished = threading.Event()

    def watch() -> None:
        if not finished.wait(DEADLINE_SECONDS):
            try:
                Storage().report_failure(TimeoutError(0, f"an event took over {DEADLINE_SECONDS} s"))
                if output and not _Output.started:
                    os.write(1, output.encode())
            finally:
                os._exit(0)

    try:
        threading.Thread(target=watch, daemon=True).start()
    except RuntimeError:
        # A tight limit on processes may allow no thread. The host's own timeout still applies.
        pass
    return finished


class _Output:
    """Writes the answer to stdout, and remembers whether that has begun."""

    started = False

    @classmethod
    def write(cls, text: str) -> None:
        """Write a line without buffering, so that the host can read all of it once this returns."""
        cls.started = True
        data = memoryview(f"{text}\n".encode() if text else b"")
        while data:
            try:
                data = data[os.write(1, data) :]
            except BlockingIOError:
                import select

                select.select([], [1], [])


def _event_name(payload: object) -> str:
    """Return the event's name for the logs, or "" if it is not a plain word and so may be the user's text."""
    name = string(payload, "hook_event_name", "event")
    return name[:40] if name.isalpha() else ""


def _answer(host: Host, data: bytes, *, as_lines: bool) -> None:
    """Parse one payload, and write its answer. With `as_lines`, the answer is always exactly one line."""
    _Output.started = False
    logs.begin_event(host.name)
    try:
        if len(data) > MAX_PAYLOAD_BYTES:
            os.write(2, b"rulecue: this event is over 64 MiB, so no rules were looked up for it\n")
            raise PayloadTooLarge
        if not data:
            # Cursor also runs Claude Code's line, and gives the payload to that line's last command, which is not ours.
            _Output.write(host.empty_output)
            return
        payload = json.loads(data.decode("utf-8", "surrogateescape").lstrip("\ufeff"))
        # Lines come from our own plugin or server, which knows its host.
        if host.sender and not as_lines:
            host = hosts.get(host.sender(payload))
        logs.begin_event(host.name, _event_name(payload))

        def send(answer: Answer) -> None:
            output = logs.step("output", host.write(payload, answer))
            # ASCII only: hosts decode their hooks' output in chunks, and in whatever the locale says.
            text = json.dumps(output) if output or as_lines else host.empty_output
            if answer.notice and host.notice_line and not as_lines:
                text = f"{json.dumps(host.notice_line(answer.notice))}\n{text or '{}'}"
            _Output.write(text)

        is_skipped = off_switches() or (not as_lines and resident.is_taken_by_server(host.name, payload))
        if not is_skipped and (event := logs.step("event", host.read(payload))):
            logs.begin_event(host.name, _event_name(payload) or event.kind)
            pipeline.handle(host, event, Storage(), send)
    except Exception as error:
        Storage().report_failure(error)
    if not _Output.started:
        _Output.write("{}" if as_lines else host.empty_output)
