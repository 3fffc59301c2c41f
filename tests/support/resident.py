"""Plays a host's side of a conversation in the resident mode, with a real server."""

import contextlib
import itertools
import json
import subprocess

from rulecue.hosts import resident
from tests.support.agents import Agent


class Server:
    def __init__(self, process):
        self.process = process
        self._ids = itertools.count()

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())

    def request(self, method, **parameters):
        number = next(self._ids)
        self.write(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}).encode())
        response = self.read()
        assert (response["jsonrpc"], response["id"]) == ("2.0", number)
        return response

    def worker(self):
        """Its process id."""
        listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
        pairs = (map(int, line.split()) for line in listing.splitlines())
        (worker,) = (child for child, parent in pairs if parent == self.process.pid)
        return worker


@contextlib.contextmanager
def serving(repo, host, env=None):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": repo.root, "env": repo.env | (env or {})}
    with subprocess.Popen([repo.program, "hook", host, "--resident"], **options) as process:
        server = Server(process)
        server.request("initialize", protocolVersion="2025-06-18")
        yield server


def as_call(host, payload):
    """The call that the registered hook makes of an event: only the fields that it names, as this host gives them."""
    fields = resident.template(host, payload["hook_event_name"])
    if host == "codex":
        thread = payload.get("agent_id") or payload["session_id"]
        arguments = {field: payload.get(field) for field in fields}
        return {"name": resident.TOOL, "arguments": arguments, "_meta": {"threadId": thread}}
    values = {field: payload.get(field, "") for field in fields}
    arguments = {field: value if isinstance(value, str) else json.dumps(value) for field, value in values.items()}
    return {"name": resident.TOOL, "arguments": arguments}


class ResidentAgent(Agent):
    def __init__(self, repo, host, server, **options):
        super().__init__(repo, host, **options)
        self.server = server

    def send(self, payload):
        (content,) = self.server.request("tools/call", **as_call(self.host, payload))["result"]["content"]
        return self.parse(content["text"], payload)
