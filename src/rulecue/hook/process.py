"""The hook process: reads events, answers them in time, and lets the host go on whatever happens."""

from __future__ import annotations

import _thread
import json
import os
import sys

from rulecue import hosts
from rulecue.core import HOST_NAMES
from rulecue.hook import pipeline
from rulecue.hook.storage import Storage
from rulecue.hosts.payloads import string
from rulecue.system import debug

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Answer

DEADLINE_SECONDS = 5
MAX_PAYLOAD_BYTES = 64 << 20


class PayloadTooLarge(Exception):
    pass


def main(arguments: list[str]) -> None:
    """`rulecue hook HOST` answers one event. With `--lines` it answers a line of JSON at a time, for the plugins."""
    if not arguments or arguments[0] not in HOST_NAMES:
        os.write(2, f"rulecue hook: name a host: {', '.join(HOST_NAMES)}\n".encode())
    elif "--lines" in arguments:
        _serve(arguments[0])
    else:
        debug.begin(arguments[0])
        _start_deadline(hosts.get(arguments[0]).silence)
        _answer(arguments[0], sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1), always=False)


def off_switches() -> list[str]:
    """The settings in the environment that turn the hook off."""
    switches = (("TRELLIS_HOOKS", "0"), ("TRELLIS_DISABLE_HOOKS", "1"))
    return [f"{name}={value}" for name, value in switches if os.environ.get(name) == value]


def _serve(name: str) -> None:
    while line := sys.stdin.buffer.readline(MAX_PAYLOAD_BYTES + 1):
        finished = _start_deadline("")
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(1 << 20)
        _answer(name, line, always=True)
        finished.release()


def _start_deadline(last_words: str) -> _thread.LockType:
    """End the process unless the lock is released in time. What was not confirmed in the ledger stays owed."""
    finished = _thread.allocate_lock()
    finished.acquire()

    def watch() -> None:
        if not finished.acquire(timeout=DEADLINE_SECONDS):
            try:
                Storage().report_failure(TimeoutError(0, f"an event took over {DEADLINE_SECONDS} s"))
                if last_words and not _Output.started:
                    os.write(1, last_words.encode())
            finally:
                os._exit(0)

    try:
        _thread.start_new_thread(watch, ())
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


def _answer(name: str, data: bytes, *, always: bool) -> None:
    _Output.started = False
    debug.begin(name)
    host = hosts.get(name)
    try:
        if len(data) > MAX_PAYLOAD_BYTES:
            os.write(2, b"rulecue: this event is over 64 MiB, so no rules were looked up for it\n")
            raise PayloadTooLarge
        payload = json.loads(data.decode("utf-8-sig", "surrogateescape"))
        if host.sender:
            host = hosts.get(host.sender(payload))
        debug.begin(host.name, _event_name(payload))

        def send(answer: Answer) -> None:
            output = debug.step("output", host.write(payload, answer))
            # ASCII only: hosts decode their hooks' output in chunks, and in whatever the locale says.
            _Output.write(json.dumps(output) if output or always else host.silence)

        if not off_switches() and (event := debug.step("event", host.read(payload))):
            debug.begin(host.name, _event_name(payload) or event.kind)
            pipeline.handle(host, event, Storage(), send)
    except Exception as error:
        Storage().report_failure(error)
    if not _Output.started:
        _Output.write("{}" if always else host.silence)
