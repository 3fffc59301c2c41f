"""A scripted model on loopback. It plays a list of replies and records what each request showed it."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SUMMARY = "SUMMARY-OF-EARLIER-WORK"
FILLER = [["shell", "echo busy"]]


def text_of(value):
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(text_of, value)) if isinstance(value, list) else value if isinstance(value, str) else ""


class Model:
    """A step has `calls`, and may have a `label`, a file to `write` first, or a time to `sleep`.

    In place of calls it may `compact`, `prompt`, or `await` a text in the request.
    """

    def __init__(self, host, steps, root):
        self.host = host
        self.root = Path(root)
        self.scripts = {"main": list(steps), "sub": []}
        self.delegating = False
        self.seen = {}
        self.requests = []
        self._lock = threading.Lock()
        self._compacting = self._waits = 0
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                with model._lock:
                    model.requests.append(request)
                    kind, body = host.respond(model, self.path, self.headers, request)
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body.encode())))
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def next(self, request, agent=None):
        """The calls of the next reply (none ends the turn), and whether to claim that the context is full."""
        agent = agent or ("sub" if self.delegating else "main")
        script, text = self.scripts[agent], text_of(request)
        if script and script[0].get("compact"):
            if SUMMARY not in text and self._compacting < 30:
                self._compacting += 1
                return self.host.compact(self._compacting)
            script.pop(0)
        if script and (awaited := script[0].get("await")):
            self._waits += 1
            if self.host.connects_late and awaited not in text and self._waits < 60:
                time.sleep(0.5)
                return [["shell", f"echo {self._waits}"]], False
            script.pop(0)
        if script and script[0].get("prompt"):
            # The turn ends here, and the driver goes on with what the step asks for.
            return [], False
        step = script.pop(0) if script else {}
        if "label" in step:
            files = (path for path in self.root.rglob("*.txt") if ".git" not in path.parts)
            self.seen[step["label"]] = {
                "text": text,
                "files": {str(path.relative_to(self.root)): path.read_text() for path in files},
            }
        for path, content in step.get("write", {}).items():
            (self.root / path).write_text(content)
        time.sleep(step.get("sleep", 0))
        calls = step.get("calls", [])
        self.delegating = agent == "sub" and bool(calls)
        for kind, argument in calls:
            if kind == "agent":
                self.scripts["sub"], self.delegating = list(argument), True
        return calls, False

    def take_prompt(self):
        """What the user does next, once a turn has ended. None when the script is over."""
        script = self.scripts["main"]
        if script and script[0].get("compact"):
            return "/compact" if self._compacting < 30 else None
        return script.pop(0)["prompt"] if script and script[0].get("prompt") else None
