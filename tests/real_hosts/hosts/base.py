"""What the real hosts share: how one is started offline, and how its model API spells a reply."""

import contextlib
import itertools
import json
import shlex
import subprocess
import time
from pathlib import Path

from tests.real_hosts.model import FILLER, SUMMARY

PACKAGES = Path(__file__).parents[1] / "node_modules"
BIN = PACKAGES / ".bin"
FILE_SERVER = str(BIN / "mcp-server-filesystem")
TASK = "Do the delegated task."
LAST_WORDS = "Done."


def events(*payloads, named=False):
    lines = (f"event: {each.get('type')}\n" * named + f"data: {json.dumps(each)}\n\n" for each in payloads)
    return "text/event-stream", "".join(lines)


def script_of(calls):
    """JavaScript that makes each call and prints its result, and carries on after a denial."""
    return "\n".join(
        f"try {{ text(await tools.{name}({json.dumps(given)})) }} catch (error) {{ text(String(error)) }}"
        for name, given in calls
    )


def patch(kind, path):
    body = f"*** Add File: {path}\n+new" if kind == "write" else f"*** Update File: {path}\n@@\n-old\n+new"
    return f"*** Begin Patch\n{body}\n*** End Patch\n"


class Host:
    # Two generations of a host have one name for their programs, so each is started from its own package.
    program = None
    # Whether the first request may come before an MCP server is connected.
    connects_late = False

    def __init__(self, job):
        self.root, self.cwd, self.home = Path(job["root"]), Path(job["cwd"]), Path(job["env"]["HOME"])
        self.env = job["env"]
        # Whether the filesystem MCP server is connected, as "files".
        self.has_server = job.get("server", False)
        # Whether to run the interactive program, and what its screen then showed.
        self.on_screen, self.screens = job.get("screen", False), []
        self.options = job.get("options", [])
        # The kind of sub-agent to start, where it is not the general one.
        self.agent_type = job.get("agent_type")
        # The marketplace from which the person installs the plugin first, if any.
        self.marketplace = job.get("marketplace")
        self.ids = (f"call_{number}" for number in itertools.count())

    def put(self, path, content):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def add_settings(self, path, settings):
        file = self.home / path
        self.put(path, (json.loads(file.read_text()) if file.exists() else {}) | settings)

    def relative(self, path):
        return "../" * len(self.cwd.relative_to(self.root).parts) + str(path)

    def call(self, *arguments, cwd=None):
        command = [self.program, *arguments, *self.options]
        subprocess.run(command, cwd=cwd or self.cwd, env=self.env, stdin=subprocess.DEVNULL, timeout=150, check=True)

    def show(self, *arguments):
        """Runs the interactive program in tmux until the model's last words are on its screen."""
        environment = self.env | {"TERM": "xterm-256color"}

        def tmux(*words):
            command = ["tmux", "-u", "-S", "screen.socket", "-f", "/dev/null", *words]
            return subprocess.check_output(command, cwd=self.home, env=environment, text=True)

        command = shlex.join([str(self.program), *arguments, *self.options]) + "; sleep 5"
        tmux("new-session", "-d", "-x", "160", "-y", "70", "-c", self.cwd, command)
        deadline = time.monotonic() + 120
        try:
            while not (self.screens and LAST_WORDS in self.screens[-1]):
                assert time.monotonic() < deadline, self.screens[-1]
                time.sleep(0.2)
                if (screen := tmux("capture-pane", "-p", "-J")) not in self.screens:
                    self.screens.append(screen)
        finally:
            tmux("kill-server")

    @contextlib.contextmanager
    def talk(self, *arguments):
        """Yields a function that sends a line of JSON and returns the first line of output that `until` accepts."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [self.program, *arguments, *self.options], cwd=self.cwd, env=self.env, **pipes
        ) as process:

            def ask(message, until):
                print(json.dumps(message), file=process.stdin, flush=True)
                for line in process.stdout:
                    print(line[:600].rstrip())
                    if line.startswith("{") and until(answer := json.loads(line)):
                        return answer
                raise RuntimeError(f"{self.program} ended early")

            try:
                yield ask
                process.stdin.close()
                process.wait(30)
            finally:
                process.kill()

    def compact(self, attempt):
        """The reply that brings a compaction about."""
        return FILLER, attempt == 1


class ChatHost(Host):
    """A host that speaks OpenAI's chat completions."""

    full_tokens = 1_000_000

    def is_summary(self, request):
        return not request.get("tools")

    def summary(self, request):
        return SUMMARY

    def tools(self, calls):
        return [argument if kind == "tool" else self.tool(kind, argument) for kind, argument in calls]

    def respond(self, model, path, headers, request):
        if self.is_summary(request):
            calls, full, text = [], False, self.summary(request)
        else:
            calls, full = model.next(request)
            text = None if calls else LAST_WORDS
        message = {"role": "assistant", "content": text}
        for index, (name, arguments) in enumerate(self.tools(calls)):
            if isinstance(arguments, str):
                spelling = {"type": "custom", "custom": {"name": name, "input": arguments}}
            else:
                spelling = {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            message.setdefault("tool_calls", []).append({"index": index, "id": next(self.ids), **spelling})
        tokens = self.full_tokens if full else 10
        base = {"id": next(self.ids), "model": request["model"], "created": 0}
        usage = {"usage": {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}}
        finish = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
        if not request.get("stream"):
            return "application/json", json.dumps(base | usage | {"choices": [finish | {"message": message}]})
        kind, body = events(
            base | {"choices": [{"index": 0, "delta": message}]}, base | usage | {"choices": [finish | {"delta": {}}]}
        )
        return kind, body + "data: [DONE]\n\n"
