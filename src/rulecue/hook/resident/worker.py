"""The server's child process, which answers the events.

Codex never starts a server again that has ended. So whatever can crash, hang or go out of date runs in a child, and
the server replaces it.
"""

from __future__ import annotations

import contextlib
import subprocess
import sys
import threading

import rulecue
from rulecue.core.stamps import stamp

_NOTHING = "{}"


class Worker:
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
            return _NOTHING
        return answer.decode().strip()

    def stop(self) -> None:
        """The end of its input ends the child, once it has recorded its last answer."""
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                child.communicate(timeout=1)
            child.kill()
            child.wait()
