"""Plays a host's side of a conversation: payloads in the host's own shape, each sent to a real hook process."""

import itertools
import json

from tests.support.answers import Answer, parse

HOSTS = ("claude", "codex", "opencode", "gemini", "copilot", "pi", "cursor")
WITH_BOUNDARIES = HOSTS[:-1]
_serial = itertools.count(1)


def patch(*paths):
    return "*** Begin Patch\n" + "".join(f"*** Add File: {path}\n+x\n" for path in paths) + "*** End Patch\n"


_TOOLS = {
    "claude": ("Read", "Write", "Bash", "file_path"),
    "opencode": ("read", "write", "bash", "filePath"),
    "gemini": ("read_file", "write_file", "run_shell_command", "file_path"),
    "copilot": ("view", "create", "bash", "path"),
    "pi": ("read", "write", "bash", "path"),
    "cursor": ("Read", "Write", "Shell", "file_path"),
}
_EVENTS = {
    "claude": ("PreToolUse", "PostToolUse", "PostToolBatch", "SessionStart"),
    "codex": ("PreToolUse", "PostToolUse", "PreModelRequest", "PostCompact"),
    "gemini": ("BeforeTool", "AfterTool", "BeforeModel", "PreCompress"),
    "cursor": ("preToolUse", "postToolUse", "", "preCompact"),
}
_KINDS = ("before", "after", "boundary", "reset")


class Agent:
    def __init__(self, repo, host="claude", *, session="one", name="", cwd=None, env=None, entry=None):
        self.repo, self.host, self.session, self.name = repo, host, session, name
        self.cwd = cwd or repo.root
        self.env = env
        # The host whose registration runs the hook. Copilot and Cursor run Claude Code's too.
        self.entry = entry or host
        self.reply = 1_800_000_000_000
        self.extra = {}
        self.prompts = []

    def send(self, payload):
        stdin = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        stdout = self.repo.run("hook", self.entry, stdin=stdin, cwd=self.cwd, env=self.env).stdout
        return self.parse(stdout, payload)

    def parse(self, stdout, payload):
        """The answer in the output of a hook that was given this payload, as a value or as bytes."""
        assert stdout or self.host != "cursor", "Cursor blocks a call whose hook prints nothing"
        if isinstance(payload, bytes) and stdout.strip() not in ("", "{}"):
            payload = json.loads(payload)
        return parse(stdout, self.host, payload)

    def payload(self, kind, tool=None, arguments=None, call=None, **more):
        call, cwd = call or f"call-{next(_serial)}", str(self.cwd)
        if self.host in ("opencode", "pi"):
            fields = {"event": kind, "session": self.session, "cwd": cwd, "tool": tool, "args": arguments, "call": call}
        elif self.host == "copilot":
            timestamp = self.reply if kind == "before" else next(_serial)
            fields = {"sessionId": self.session, "cwd": cwd, "timestamp": timestamp}
            fields |= (
                {"toolName": tool, "toolArgs": arguments} if tool else {"trigger": "auto"} if kind == "reset" else {}
            )
            fields |= {"toolResult": {"resultType": "success"}} if kind == "after" else {}
        else:
            fields = {"hook_event_name": _EVENTS[self.host][_KINDS.index(kind)], "session_id": self.session, "cwd": cwd}
            fields |= {"tool_name": tool, "tool_input": arguments} if tool else {}
            fields |= {"source": "compact", "trigger": "manual"} if kind == "reset" else {}
            fields |= {"timestamp": call} if self.host == "gemini" else {"tool_use_id": call}
            fields |= {"cursor_version": "3.9.16", "workspace_roots": [cwd]} if self.host == "cursor" else {}
            fields |= {"agent_id": self.name} if self.name else {}
        return fields | self.extra | more

    def tool(self, kind, target, change="x"):
        if self.host == "codex":
            command = patch(target) if kind == "write" else f"cat '{target}'" if kind == "read" else target
            return "apply_patch" if kind == "write" else "Bash", {"command": command}
        read, write, shell, key = _TOOLS[self.host]
        path = str(self.cwd / target)
        calls = {"read": (read, {key: path}), "write": (write, {key: path, "content": change})}
        return calls.get(kind, (shell, {"command": target}))

    def showing(self, text):
        """The fields of an `after` payload that say what the call showed the model."""
        return {
            "claude": {"tool_response": {"file": {"content": text}}, "context_window": {}},
            "codex": {"tool_response": text},
            "gemini": {"tool_response": {"llmContent": text}},
            "copilot": {"toolResult": {"resultType": "success", "textResultForLlm": text}},
            "cursor": {"tool_output": text},
        }.get(self.host, {"output": text})

    def failure(self):
        """The fields of an `after` payload that say that the call failed. Codex and Cursor have none."""
        return {
            "claude": {"hook_event_name": "PostToolUseFailure"},
            "gemini": {"tool_response": {"error": {"message": "It failed."}}},
            "copilot": {"error": "It failed."},
            "opencode": {"failed": True},
            "pi": {"failed": True},
        }.get(self.host, {})

    def call(self, tool, arguments, *, before=True, **more):
        call = f"call-{next(_serial)}"
        answer = self.send(self.payload("before", tool, arguments, call)) if before else Answer()
        if answer.held or (self.host == "codex" and tool == "apply_patch"):
            return answer
        return answer + self.send(self.payload("after", tool, arguments, call, **more))

    def read(self, path, **more):
        return self.call(*self.tool("read", path), before=False, **more)

    def write(self, path, change="x"):
        return self.call(*self.tool("write", path, change))

    def shell(self, command, **more):
        return self.call(*self.tool("shell", command), **more)

    def boundary(self, **more):
        self.reply += 1
        if self.host == "gemini" and self.prompts:
            more = {"llm_request": {"messages": self.prompts}} | more
        return Answer() if self.host in ("copilot", "cursor") else self.send(self.payload("boundary", **more))

    def prompt(self, text="Go on."):
        """The user's next prompt, shown in the way that this host shows one."""
        self.prompts.append({"role": "user", "content": text})
        key = {"claude": "prompt_id", "codex": "turn_id", "opencode": "prompt", "pi": "prompt"}.get(self.host)
        if key:
            self.extra[key] = f"prompt-{len(self.prompts)}"
        if self.host in ("claude", "copilot"):
            return self.send(self.payload("boundary", hook_event_name="UserPromptSubmit", prompt=text))
        return self.boundary()

    def stop_payload(self, *, sent_back=False):
        if self.host in ("opencode", "pi"):
            return self.payload("boundary", event="stop", sent_back=sent_back)
        if self.host == "copilot":
            return self.payload("boundary", stopReason="end_turn", stop_hook_active=sent_back)
        name = "AfterAgent" if self.host == "gemini" else "Stop"
        return self.payload("boundary", hook_event_name=name, stop_hook_active=sent_back)

    def stop(self, *, sent_back=False):
        """The model ends its turn. `sent_back` is the host's own flag."""
        return self.send(self.stop_payload(sent_back=sent_back))

    def compact(self):
        return self.send(self.payload("reset"))
