"""How to start each real host offline, and how its model API spells a reply."""

import contextlib
import itertools
import json
import subprocess
import time
import urllib.request
from pathlib import Path

from tests.real_hosts.model import FILLER, SUMMARY, text_of

BIN = Path(__file__).parent / "node_modules/.bin"
TASK = "Do the delegated task."


def events(*payloads, named=False):
    lines = (f"event: {each.get('type')}\n" * named + f"data: {json.dumps(each)}\n\n" for each in payloads)
    return "text/event-stream", "".join(lines)


def patch(kind, path):
    body = f"*** Add File: {path}\n+new" if kind == "write" else f"*** Update File: {path}\n@@\n-old\n+new"
    return f"*** Begin Patch\n{body}\n*** End Patch\n"


class Host:
    def __init__(self, job):
        self.root, self.cwd, self.home = Path(job["root"]), Path(job["cwd"]), Path(job["env"]["HOME"])
        self.env = job["env"]
        self.ids = (f"call_{number}" for number in itertools.count())

    def put(self, path, content):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def relative(self, path):
        return "../" * len(self.cwd.relative_to(self.root).parts) + str(path)

    def call(self, program, *arguments):
        subprocess.run(
            [BIN / program, *arguments], cwd=self.cwd, env=self.env, stdin=subprocess.DEVNULL, timeout=90, check=True
        )

    @contextlib.contextmanager
    def talk(self, program, *arguments):
        """Yields a function that sends a line of JSON and returns the first line of output that `until` accepts."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([BIN / program, *arguments], cwd=self.cwd, env=self.env, **pipes) as process:

            def ask(message, until):
                print(json.dumps(message), file=process.stdin, flush=True)
                for line in process.stdout:
                    print(line[:600].rstrip())
                    if line.startswith("{") and until(answer := json.loads(line)):
                        return answer
                raise RuntimeError(f"{program} ended early")

            try:
                yield ask
                process.stdin.close()
                process.wait(30)
            finally:
                process.kill()

    def compact(self, attempt):
        """The reply that brings a compaction about."""
        return FILLER, attempt == 1


class Claude(Host):
    def run(self, model):
        quiet = (
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_TELEMETRY",
            "DISABLE_ERROR_REPORTING",
            "DISABLE_AUTOUPDATER",
        )
        self.env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy", **dict.fromkeys(quiet, "1")}
        options = "-p --verbose --input-format stream-json --output-format stream-json --permission-mode acceptEdits"
        with self.talk("claude", *options.split(), "--allowedTools", "Read,Edit,Write,Bash,Agent") as ask:
            prompts = ["Go."]
            while prompts:
                for prompt in prompts:
                    ask(
                        {"type": "user", "message": {"role": "user", "content": prompt}},
                        lambda line: line["type"] == "result",
                    )
                prompt = model.take_prompt()
                prompts = [prompt, "Go on."] if prompt == "/compact" else [prompt] * bool(prompt)

    def compact(self, attempt):
        # A compaction keeps the last turns, so the rules must be older than those.
        return (FILLER if attempt < 4 else []), False

    def tool(self, kind, argument):
        path = str(self.root / str(argument))
        return {
            "read": ("Read", {"file_path": path}),
            "write": ("Write", {"file_path": path, "content": "new\n"}),
            "edit": ("Edit", {"file_path": path, "old_string": "old", "new_string": "new"}),
            "shell": ("Bash", {"command": argument}),
            "agent": (
                "Agent",
                {"description": "task", "prompt": TASK, "subagent_type": "general-purpose", "run_in_background": False},
            ),
        }[kind]

    def respond(self, model, path, headers, request):
        if "count_tokens" in path:
            return "application/json", '{"input_tokens": 100}'
        summarising = "<summary>" in text_of(request["messages"][-2:]) and SUMMARY not in text_of(
            request["messages"][-2:]
        )
        calls = [] if summarising or not request.get("tools") else model.next(request)[0]
        blocks = []
        for name, arguments in (self.tool(*call) for call in calls):
            start = {"type": "tool_use", "id": next(self.ids), "name": name, "input": {}}
            blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
        text = f"<summary>{SUMMARY}</summary>" if summarising else "Done."
        usage = {"input_tokens": 10, "output_tokens": 1}
        message = {
            "id": next(self.ids),
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
        }
        stream = [{"type": "message_start", "message": message | {"usage": usage}}]
        for index, (start, delta) in enumerate(
            blocks or [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})]
        ):
            stream += [
                {"type": "content_block_start", "index": index, "content_block": start},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        stop = {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage}
        return events(*stream, stop, {"type": "message_stop"}, named=True)


class Codex(Host):
    """With direct tools."""

    model_line = 'model = "gpt-5.5"\n'
    waiting = False

    def configure(self, model):
        self.env |= {"LAB_KEY": "dummy", "CODEX_HOME": str(self.home / ".codex")}
        trusted = "".join(
            f'projects."{folder}".trust_level = "trusted"\n' for folder in {self.root, self.home.parent / "repo"}
        )
        config = f"""{self.model_line}model_provider = "lab"
approval_policy = "never"
sandbox_mode = "danger-full-access"
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{ apps = false, plugins = false, daemon_auto_start = false, multi_agent_v2 = true }}
model_providers.lab = {{ name = "lab", base_url = "{model.url}/v1", env_key = "LAB_KEY", wire_api = "responses" }}
{trusted}"""
        self.put(".codex/config.toml", config)
        # What the user does at "Hooks need review".
        with self.server() as ask:
            for hook in ask("hooks/list", {"cwds": [str(self.cwd)]})["data"][0]["hooks"]:
                config += f'hooks.state."{hook["key"]}".trusted_hash = "{hook["currentHash"]}"\n'
        self.put(".codex/config.toml", config)

    @contextlib.contextmanager
    def server(self):
        with self.talk("codex", "app-server") as talk:

            def ask(method, params, until=None):
                number = next(self.ids)
                done = (lambda line: line.get("method") == until) if until else (lambda line: line.get("id") == number)
                answer = talk({"id": number, "method": method, "params": params}, done)
                assert "error" not in answer, answer
                return answer.get("result") or answer.get("params")

            ask(
                "initialize",
                {"clientInfo": {"name": "tests", "version": "0"}, "capabilities": {"experimentalApi": True}},
            )
            yield ask

    def run(self, model):
        self.configure(model)
        if not any(step.get("prompt") for step in model.scripts["main"]):
            self.call("codex", "exec", "Go.")
            return
        with self.server() as ask:
            thread = {"threadId": ask("thread/start", {"cwd": str(self.cwd)})["thread"]["id"]}
            prompt = "Go."
            while prompt:
                turn = ask("turn/start", thread | {"input": [{"type": "text", "text": "Go on."}]}, "turn/completed")
                if (prompt := model.take_prompt()) == "/undo":
                    ask("thread/revert", thread | {"beforeTurnId": turn["turn"]["id"]})

    def function(self, name, arguments, **more):
        return {
            "type": "function_call",
            "call_id": next(self.ids),
            "name": name,
            "arguments": json.dumps(arguments),
            **more,
        }

    def custom(self, name, text):
        return {"type": "custom_tool_call", "call_id": next(self.ids), "name": name, "input": text}

    def action(self, kind, argument):
        if kind in ("write", "edit"):
            return "apply_patch", patch(kind, self.relative(argument))
        return "exec_command", {"cmd": f"cat {self.relative(argument)}" if kind == "read" else argument}

    def items(self, calls):
        actions = (self.action(*call) for call in calls)
        return [(self.custom if name == "apply_patch" else self.function)(name, given) for name, given in actions]

    def respond(self, model, path, headers, request):
        about = json.loads(headers.get("x-codex-turn-metadata") or "{}")
        agent = "sub" if "helper" in about.get("agent_name", "") else "main"
        items, full, text = [], False, "Done."
        if about.get("request_kind") == "compaction":
            text = SUMMARY
        elif agent == "main" and self.waiting:
            self.waiting = False
            items = [self.function("wait_agent", {"timeout_ms": 60000}, namespace="collaboration")]
        else:
            calls, full = model.next(request, agent)
            if calls and calls[0][0] == "agent":
                self.waiting = True
                task = {"task_name": "helper", "message": TASK, "fork_turns": "none"}
                items = [self.function("spawn_agent", task, namespace="collaboration")]
            elif calls:
                items = self.items(calls)
        message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        tokens = 5_000_000 if full else 10
        response = {
            "id": next(self.ids),
            "usage": {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1},
        }
        return events(
            {"type": "response.created", "response": {"id": response["id"]}},
            *({"type": "response.output_item.done", "item": item} for item in items or [message]),
            {"type": "response.completed", "response": response},
            named=True,
        )


class CodexCodeMode(Codex):
    """One script makes all the calls of a reply, and carries on after a denial."""

    model_line = ""

    def items(self, calls):
        actions = (self.action(*call) for call in calls)
        lines = (
            f"try {{ text(await tools.{name}({json.dumps(given)})) }} catch (error) {{ text(String(error)) }}"
            for name, given in actions
        )
        return [self.custom("exec", "\n".join(lines))]


class ChatHost(Host):
    """A host that speaks OpenAI's chat completions."""

    full_tokens = 1_000_000

    def is_summary(self, request):
        return not request.get("tools")

    def respond(self, model, path, headers, request):
        calls, full = ([], False) if self.is_summary(request) else model.next(request)
        message = {"role": "assistant", "content": SUMMARY if self.is_summary(request) else None if calls else "Done."}
        for index, (name, arguments) in enumerate(self.tool(*call) for call in calls):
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


class OpenCode(ChatHost):
    """With `write` and `edit`."""

    model_id = "scripted"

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
        config |= {"compaction": {"tail_turns": 0, "prune": True}, "provider": {"lab": provider}}
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in off}
        self.env |= {"npm_config_offline": "true", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}
        if any(step.get("prompt") for step in model.scripts["main"]):
            self.serve(model)
        else:
            self.call("opencode", "run", "--auto", "--title", "lab", "Go.")

    def serve(self, model):
        command = [BIN / "opencode", "serve", "--port", "0"]
        with subprocess.Popen(command, cwd=self.cwd, env=self.env, stdout=subprocess.PIPE, text=True) as process:
            try:
                url = next(line for line in process.stdout if "http://127.0.0.1" in line).split()[-1]

                def post(path, body):
                    request = urllib.request.Request(
                        url + path, json.dumps(body).encode(), {"Content-Type": "application/json"}
                    )
                    with urllib.request.urlopen(request, timeout=120) as response:
                        return json.load(response)

                session = "/session/" + post("/session", {"title": "lab"})["id"]
                prompt = "Go."
                while prompt:
                    answer = post(f"{session}/message", {"parts": [{"type": "text", "text": "Go on."}]})
                    # Pruning runs in the background once a turn has ended.
                    time.sleep(1)
                    if (prompt := model.take_prompt()) == "/undo":
                        post(f"{session}/revert", {"messageID": answer["info"]["parentID"]})
            finally:
                process.terminate()

    def tool(self, kind, argument):
        path = str(self.root / str(argument))
        return {
            "read": ("read", {"filePath": path}),
            "write": ("write", {"filePath": path, "content": "new\n"}),
            "edit": ("edit", {"filePath": path, "oldString": "old", "newString": "new"}),
            "shell": ("bash", {"command": argument, "description": "run"}),
            "agent": ("task", {"description": "task", "prompt": TASK, "subagent_type": "general"}),
        }[kind]


class OpenCodePatch(OpenCode):
    model_id = "gpt-5"

    def tool(self, kind, argument):
        if kind in ("write", "edit"):
            return "apply_patch", {"patchText": patch(kind, self.relative(argument))}
        return super().tool(kind, argument)


class Pi(ChatHost):
    def run(self, model):
        provider = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        provider["models"] = [{"id": "scripted", "contextWindow": self.full_tokens}]
        self.put(".pi/agent/models.json", {"providers": {"lab": provider}})
        self.put(".pi/agent/settings.json", {"compaction": {"enabled": False, "keepRecentTokens": 1}})
        self.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
        options = ("pi", "--provider", "lab", "--model", "scripted")
        if not any(step.get("compact") for step in model.scripts["main"]):
            # In this mode a child that stayed attached would keep Pi from exiting.
            self.call(*options, "-p", "Go.")
            return
        with self.talk(*options, "--mode", "rpc") as ask:
            while True:
                ask({"type": "prompt", "message": "Go on."}, lambda line: line["type"] == "agent_end")
                if not model.take_prompt():
                    return
                ask({"type": "compact"}, lambda line: line.get("command") == "compact")

    def compact(self, attempt):
        return [], False

    def tool(self, kind, argument):
        return {
            "read": ("read", {"path": self.relative(argument)}),
            "write": ("write", {"path": f"@{self.relative(argument)}", "content": "new\n"}),
            "edit": ("edit", {"path": self.relative(argument), "edits": [{"oldText": "old", "newText": "new"}]}),
            "shell": ("bash", {"command": argument}),
        }[kind]


class Copilot(ChatHost):
    model_id = "claude-sonnet-4.6"
    full_tokens = 200_000

    def run(self, model):
        self.put(".copilot/config.json", {"trustedFolders": [str(self.root)]})
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": self.model_id,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(self.full_tokens),
        }
        self.call(
            "copilot",
            "--allow-all-tools",
            "--allow-all-paths",
            "--no-auto-update",
            "--stream",
            "off",
            "--prompt",
            "Go.",
        )

    def is_summary(self, request):
        return "<overview>" in text_of(request["messages"][-1])

    def compact(self, attempt):
        return FILLER, attempt == 3

    def tool(self, kind, argument):
        path = str(self.root / str(argument))
        return {
            "read": ("view", {"path": path}),
            "write": ("create", {"path": path, "file_text": "new\n"}),
            "edit": ("edit", {"path": path, "old_str": "old", "new_str": "new"}),
            "shell": ("bash", {"command": argument, "description": "run"}),
            "agent": (
                "task",
                {
                    "name": "helper",
                    "description": "task",
                    "agent_type": "general-purpose",
                    "mode": "sync",
                    "prompt": TASK,
                },
            ),
        }[kind]


class CopilotPatch(Copilot):
    model_id = "gpt-5.4"

    def tool(self, kind, argument):
        return ("apply_patch", patch(kind, argument)) if kind in ("write", "edit") else super().tool(kind, argument)


class Gemini(Host):
    compressing = False

    def run(self, model):
        path = self.home / ".gemini/settings.json"
        settings = json.loads(path.read_text()) if path.exists() else {}
        settings |= {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"disableLoopDetection": True, "skipNextSpeakerCheck": False},
        }
        self.put(path, settings)
        self.env |= {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        self.call("gemini", "--model", "gemini-3-pro-preview", "--yolo", "--prompt", "Go.")

    def compact(self, attempt):
        return [], True

    def tool(self, kind, argument):
        path = str(self.root / str(argument))
        return {
            "read": ("read_file", {"file_path": path}),
            "write": ("write_file", {"file_path": path, "content": "new\n"}),
            "edit": ("replace", {"file_path": path, "instruction": "edit", "old_string": "old", "new_string": "new"}),
            "shell": ("run_shell_command", {"command": argument}),
            "agent": ("invoke_agent", {"agent_name": "generalist", "prompt": TASK}),
        }[kind]

    def respond(self, model, path, headers, request):
        if ":countTokens" in path:
            return "application/json", '{"totalTokens": 100}'
        full = False
        if request.get("tools"):
            in_sub_agent = '"complete_task"' in json.dumps(request["tools"])
            calls, full = model.next(request, "sub" if in_sub_agent else "main")
            self.compressing = full
            tools = [self.tool(*call) for call in calls] or [
                ("complete_task", {"result": {"response": "done"}})
            ] * in_sub_agent
            parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in tools] or [
                {"text": "Done."}
            ]
        elif "next_speaker" in json.dumps(request):
            parts = [{"text": json.dumps({"reasoning": "-", "next_speaker": "model" if self.compressing else "user"})}]
        else:
            parts = [{"text": SUMMARY}]
        answer = {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 900_000 if full else 1000},
        }
        return events(answer) if "alt=sse" in path else ("application/json", json.dumps(answer))


HOSTS = {
    "claude": Claude,
    "codex": Codex,
    "codex-code": CodexCodeMode,
    "opencode": OpenCode,
    "opencode-patch": OpenCodePatch,
    "gemini": Gemini,
    "copilot": Copilot,
    "copilot-patch": CopilotPatch,
    "pi": Pi,
}
