"""Codex."""

import contextlib
import json

from tests.real_hosts.hosts.base import (
    BIN,
    FILE_SERVER,
    LAST_WORDS,
    TASK,
    Host,
    events,
    patch,
    script_of,
)
from tests.real_hosts.model import SUMMARY, text_of

_END_OF_OURS = "# The end of the tests' settings.\n"


class Codex(Host):
    """With direct tools."""

    program = BIN / "codex"
    model_line = 'model = "gpt-5.5"\n'
    waiting = False

    def configure(self, model):
        self.env |= {"LAB_KEY": "dummy", "CODEX_HOME": str(self.home / ".codex")}
        trusted = "".join(
            f'projects."{folder}".trust_level = "trusted"\n' for folder in {self.root, self.home.parent / "repo"}
        )
        plugins = json.dumps(bool(self.marketplace))
        config = f"""{self.model_line}model_provider = "lab"
approval_policy = "never"
sandbox_mode = "danger-full-access"
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{ apps = false, plugins = {plugins}, daemon_auto_start = false, multi_agent_v2 = true }}
model_providers.lab = {{ name = "lab", base_url = "{model.url}/v1", env_key = "LAB_KEY", wire_api = "responses" }}
{trusted}"""
        if self.has_server:
            config += f'mcp_servers.files = {{ command = "{FILE_SERVER}", args = ["{self.root}"], required = true }}\n'
        # What the test or `init` put there goes last, since it may end in a table.
        own = self.home / ".codex/config.toml"
        rest = _END_OF_OURS + own.read_text().rpartition(_END_OF_OURS)[-1] if own.exists() else _END_OF_OURS
        self.put(".codex/config.toml", config + rest)
        if self.marketplace:
            self.call("plugin", "marketplace", "add", "./", cwd=self.marketplace)
            self.call("plugin", "add", "rulecue@rulecue")
            rest = own.read_text().removeprefix(config)
        # What the user does at "Hooks need review".
        with self.server() as ask:
            for hook in ask("hooks/list", {"cwds": [str(self.cwd)]})["data"][0]["hooks"]:
                # A plugin's hook has a second hash, of the plugin's files.
                hashes = zip(("trusted_hash", "trusted_content_hash"), hook["currentHash"].split("/"), strict=False)
                config += "".join(f'hooks.state."{hook["key"]}".{key} = "{value}"\n' for key, value in hashes)
        self.put(".codex/config.toml", config + rest)

    @contextlib.contextmanager
    def server(self):
        with self.talk("app-server") as talk:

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
        if self.on_screen:
            self.show("Go.")
            return
        if not any(step.get("prompt") for step in model.scripts["main"]):
            self.call("exec", "Go.")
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
        if kind == "server":
            return f"mcp__files__{argument[0]}", argument[1]
        if kind in ("write", "edit"):
            return "apply_patch", patch(kind, self.relative(argument))
        return "exec_command", {"cmd": f"cat {self.relative(argument)}" if kind == "read" else argument}

    def item(self, kind, argument):
        if kind == "server":
            return self.function(*argument, namespace="mcp__files")
        name, given = self.action(kind, argument)
        return self.custom(name, given) if name == "apply_patch" else self.function(name, given)

    def items(self, calls):
        return [self.item(*call) for call in calls]

    def respond(self, model, path, headers, request):
        about = json.loads(headers.get("x-codex-turn-metadata") or "{}")
        agent = "sub" if "helper" in about.get("agent_name", "") else "main"
        items, full, text = [], False, LAST_WORDS
        if about.get("request_kind") == "compaction":
            text = SUMMARY
        elif "task title" in text_of(request["input"][-1]):
            text = "A title"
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
        is_script = calls[0][0] == "script"
        return [self.custom("exec", calls[0][1] if is_script else script_of(self.action(*call) for call in calls))]
