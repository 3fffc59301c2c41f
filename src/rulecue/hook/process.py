"""The hook process: reads events, answers them in time, and lets the host go on whatever happens."""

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
    pass


def main(arguments: list[str]) -> None:
    """`rulecue hook HOST` answers one event.

    With `--lines` it answers a line of JSON at a time, for the plugins. With `--resident` it is an MCP server, whose
    child is started with `--worker`.
    """
    if not arguments or arguments[0] not in HOST_NAMES:
        os.write(2, f"rulecue hook: name a host: {', '.join(HOST_NAMES)}\n".encode())
    elif "--lines" in arguments:
        _answer_lines(hosts.get(arguments[0]))
    elif "--resident" in arguments or "--worker" in arguments:
        _be_resident(arguments[0], as_worker="--worker" in arguments)
    else:
        # The process ends too soon for garbage to matter.
        gc.disable()
        logs.begin_event(arguments[0])
        host = hosts.get(arguments[0])
        _start_deadline(host.silence)
        _answer(host, sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1), in_lines=False)


def off_switches() -> list[str]:
    """The settings in the environment that turn the hook off."""
    switches = (("TRELLIS_HOOKS", "0"), ("TRELLIS_DISABLE_HOOKS", "1"))
    return [f"{name}={value}" for name, value in switches if os.environ.get(name) == value]


def _be_resident(name: str, *, as_worker: bool) -> None:
    if name not in resident.HOST_NAMES:
        os.write(2, f"rulecue hook: the resident mode is for {' and '.join(resident.HOST_NAMES)}\n".encode())
    elif as_worker:
        _answer_lines(resident.limited(hosts.get(name)))
    else:
        from rulecue.hook import server

        server.serve(name)


def _answer_lines(host: Host) -> None:
    while line := sys.stdin.buffer.readline(MAX_PAYLOAD_BYTES + 1):
        finished = _start_deadline("")
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(1 << 20)
        _answer(host, line, in_lines=True)
        finished.set()


def _start_deadline(last_words: str) -> threading.Event:
    """End the process unless the returned event is set in time. What was not confirmed in the ledger stays owed."""
    finished = threading.Event()

    def watch() -> None:
        if not finished.wait(DEADLINE_SECONDS):
            try:
                Storage().report_failure(TimeoutError(0, f"an event took over {DEADLINE_SECONDS} s"))
                if last_words and not _Output.started:
                    os.write(1, last_words.encode())
            finally:
                os._exit(0)

    try:
        threading.Thread(target=watch, daemon=True).start()
    except RuntimeError:
        # No thread is to be had under a tight process limit. The host's own timeout remains.
        pass
    return finished


class _Output:
    started = False

    @classmethod
    def write(cls, text: str) -> None:
        """Unbuffered, so that returning means the host can read all of it."""
        cls.started = True
        data = memoryview(f"{text}\n".encode() if text else b"")
        while data:
            try:
                data = data[os.write(1, data) :]
            except BlockingIOError:
                import select

                select.select([], [1], [])


def _event_name(payload: object) -> str:
    """For the error log, which must hold nothing of the user's."""
    name = string(payload, "hook_event_name", "event")
    return name[:40] if name.isalpha() else ""


def _answer(host: Host, data: bytes, *, in_lines: bool) -> None:
    """In lines, every event gets exactly one line for an answer."""
    _Output.started = False
    logs.begin_event(host.name)
    try:
        if len(data) > MAX_PAYLOAD_BYTES:
            os.write(2, b"rulecue: this event is over 64 MiB, so no rules were looked up for it\n")
            raise PayloadTooLarge
        if not data:
            # Cursor also runs Claude Code's line, and gives the payload to that line's last command, which is not ours.
            _Output.write(host.silence)
            return
        payload = json.loads(data.decode("utf-8", "surrogateescape").lstrip("\ufeff"))
        # Lines come from our own plugin or server, which knows its host.
        if host.sender and not in_lines:
            host = hosts.get(host.sender(payload))
        logs.begin_event(host.name, _event_name(payload))

        def send(answer: Answer) -> None:
            output = logs.step("output", host.write(payload, answer))
            # ASCII only: hosts decode their hooks' output in chunks, and in whatever the locale says.
            text = json.dumps(output) if output or in_lines else host.silence
            if answer.notice and host.notice_line and not in_lines:
                text = f"{json.dumps(host.notice_line(answer.notice))}\n{text or '{}'}"
            _Output.write(text)

        stands_aside = off_switches() or (not in_lines and resident.is_taken_by_server(host.name, payload))
        if not stands_aside and (event := logs.step("event", host.read(payload))):
            logs.begin_event(host.name, _event_name(payload) or event.kind)
            pipeline.handle(host, event, Storage(), send)
    except Exception as error:
        Storage().report_failure(error)
    if not _Output.started:
        _Output.write("{}" if in_lines else host.silence)
