"""OpenCode 1 and 2."""

import json
import subprocess
import time
import urllib.request
from base64 import b64encode

from tests.real_hosts.hosts.base import FILE_SERVER, PACKAGES, TASK, ChatHost, patch
from tests.real_hosts.model import SUMMARY, text_of


def server_script(tool, arguments):
    return "execute", {"code": f"return await tools.files.{tool}({json.dumps(arguments)})"}


class OpenCode(ChatHost):
    """With `write` and `edit`."""

    program = PACKAGES / "opencode-ai/bin/opencode.exe"
    model_id = "scripted"
    own_options = ()

    def __init__(self, job):
        super().__init__(job)
        # How long a server goes on after the last turn, in which time the plugin may send the model back.
        self.settle_seconds = job.get("settle", 0)

    def run(self, model):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
            "models": {self.model_id: {"limit": {"context": self.full_tokens, "output": 8000}}},
        }
        config = {
            "model": f"lab/{self.model_id}",
            "enabled_providers": ["lab"],
            "share": "disabled",
            "permission": "allow",
        }
        config |= {"compaction": self.compaction(), "provider": {"lab": provider}}
        if self.has_server:
            config["mcp"] = {"files": {"type": "local", "command": [FILE_SERVER, str(self.root)]}}
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in off}
        self.env |= {"npm_config_offline": "true", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}
        if self.on_screen:
            self.show(*self.own_options, "--prompt", "Go.")
        elif any(step.get("prompt") for step in model.scripts["main"]):
            self.serve(model)
        else:
            self.call("run", *self.own_options, "--auto", "--title", "lab", "Go.")

    def compaction(self):
        return {"tail_turns": 0, "prune": True}

    def serve(self, model):
        command = [self.program, "serve", "--port", "0"]
        environment = self.env | {"OPENCODE_SERVER_PASSWORD": "dummy"}
        headers = {
            "Content-Type": "application/json",
            "Authorization": f"Basic {b64encode(b'opencode:dummy').decode()}",
        }
        with subprocess.Popen(command, cwd=self.cwd, env=environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                url = next(line for line in process.stdout if "http://127.0.0.1" in line).split()[-1]

                def post(path, body):
                    request = urllib.request.Request(url + path, json.dumps(body).encode(), headers)
                    with urllib.request.urlopen(request, timeout=120) as response:
                        return json.loads(response.read() or "{}")

                self.converse(model, post)
                time.sleep(self.settle_seconds)
            finally:
                process.terminate()

    def converse(self, model, post):
        session = "/session/" + post("/session", {"title": "lab"})["id"]
        prompt = "Go."
        while prompt:
            answer = post(f"{session}/message", {"parts": [{"type": "text", "text": "Go on."}]})
            # Pruning runs in the background once a turn has ended.
            time.sleep(1)
            if (prompt := model.take_prompt()) == "/undo":
                post(f"{session}/revert", {"messageID": answer["info"]["parentID"]})

    def tool(self, kind, argument):
        if kind == "server":
            return f"files_{argument[0]}", argument[1]
        if kind == "script":
            return "execute", {"code": argument}
        path = str(self.root / str(argument))
        return {
            "read": ("read", {"filePath": path}),
            "write": ("write", {"filePath": path, "content": "new\n"}),
            "edit": ("edit", {"filePath": path, "oldString": "old", "newString": "new"}),
            "shell": ("bash", {"command": argument, "description": "run"}),
            "agent": ("task", {"description": "task", "prompt": TASK, "subagent_type": "general"}),
        }[kind]


class OpenCodeCodeMode(OpenCode):
    """Scripts can call only the tools of MCP servers."""

    def run(self, model):
        self.env["OPENCODE_EXPERIMENTAL_CODE_MODE"] = "1"
        super().run(model)

    def tool(self, kind, argument):
        return server_script(*argument) if kind == "server" else super().tool(kind, argument)


class OpenCodePatch(OpenCode):
    model_id = "gpt-5"

    def tool(self, kind, argument):
        if kind in ("write", "edit"):
            return "apply_patch", {"patchText": patch(kind, self.relative(argument))}
        return super().tool(kind, argument)


class OpenCode2(OpenCode):
    program = PACKAGES / "@opencode/cli/bin/opencode.exe"
    own_options = ("--standalone",)
    connects_late = True

    def compaction(self):
        return {"keep": {"tokens": 0}}

    def converse(self, model, post):
        session = post("/api/session", {"title": "lab", "location": {"directory": str(self.cwd)}})["data"]["id"]
        prompt = "Go."
        while prompt:
            message = post(f"/api/session/{session}/prompt", {"text": "Go on."})["data"]["id"]
            post(f"/api/experimental/session/{session}/wait", {})
            if (prompt := model.take_prompt()) == "/undo":
                post(f"/api/session/{session}/revert/stage", {"messageID": message})

    def is_summary(self, request):
        last = text_of(request["messages"][-1])
        return not request.get("tools") or ("## Objective" in last and SUMMARY not in last)

    def summary(self, request):
        """It takes only a summary that has the headings that it asked for."""
        headings = [line for line in text_of(request["messages"][-1]).splitlines() if line.startswith("##")]
        return "".join(f"{heading}\n- {SUMMARY}\n" for heading in headings) or SUMMARY

    def tool(self, kind, argument):
        if kind == "server":
            return server_script(*argument)
        name, arguments = super().tool(kind, argument)
        renamed = {"filePath": "path", "subagent_type": "agent"}
        arguments = {renamed.get(key, key): value for key, value in arguments.items()}
        return {"bash": "shell", "task": "subagent", "apply_patch": "patch"}.get(name, name), arguments


class OpenCode2Patch(OpenCode2, OpenCodePatch):
    pass
