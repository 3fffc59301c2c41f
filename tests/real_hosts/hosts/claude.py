"""Claude Code."""

import json
import uuid

from tests.real_hosts.hosts.base import BIN, FILE_SERVER, LAST_WORDS, TASK, Host, events
from tests.real_hosts.model import FILLER, SUMMARY, text_of


class Claude(Host):
    program = BIN / "claude"

    def run(self, model):
        quiet = (
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_TELEMETRY",
            "DISABLE_ERROR_REPORTING",
            "DISABLE_AUTOUPDATER",
        )
        self.env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy", **dict.fromkeys(quiet, "1")}
        if self.marketplace:
            self.call("plugin", "marketplace", "add", "./", cwd=self.marketplace)
            self.call("plugin", "install", "rulecue@rulecue")
        options = [
            "--permission-mode",
            "acceptEdits",
            "--allowedTools=Read,Edit,Write,Bash,PowerShell,Agent,mcp__files",
        ]
        if self.has_server:
            servers = {"files": {"command": FILE_SERVER, "args": [str(self.root)], "alwaysLoad": True}}
            options.append("--mcp-config=" + json.dumps({"mcpServers": servers}))
        if self.on_screen:
            accepted = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
            self.add_settings(
                ".claude.json", accepted | {"projects": {str(self.root): {"hasTrustDialogAccepted": True}}}
            )
            self.show(*options, "Go.")
            return
        headless = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
        # Without this, only the interactive program can restore files in a rewind.
        self.env["CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING"] = "1"
        with self.talk(*headless, *options) as ask:
            prompts = ["Go."]
            while prompts:
                for prompt in prompts:
                    turn = str(uuid.uuid4())
                    ask(
                        {"type": "user", "uuid": turn, "message": {"role": "user", "content": prompt}},
                        lambda line: line["type"] == "result",
                    )
                prompt = model.take_prompt()
                if prompt == "/rewind":
                    self.control(ask, subtype="rewind_files", user_message_id=turn)
                    self.control(ask, subtype="rewind_conversation", target_message_uuid=turn)
                    prompt = "Try again."
                prompts = [prompt, "Go on."] if prompt == "/compact" else [prompt] * bool(prompt)

    def control(self, ask, **request):
        message = {"type": "control_request", "request_id": next(self.ids), "request": request}
        response = ask(message, lambda line: line["type"] == "control_response")["response"]
        assert response["subtype"] == "success", response

    def compact(self, attempt):
        # A compaction keeps the last turns, so the rules must be older than those.
        return (FILLER if attempt < 4 else []), False

    def tool(self, kind, argument):
        if kind == "tool":
            return argument
        if kind == "server":
            return f"mcp__files__{argument[0]}", argument[1]
        path = str(self.root / str(argument))
        return {
            "read": ("Read", {"file_path": path}),
            "write": ("Write", {"file_path": path, "content": "new\n"}),
            "edit": ("Edit", {"file_path": path, "old_string": "old", "new_string": "new"}),
            "shell": ("Bash", {"command": argument}),
            "powershell": ("PowerShell", {"command": argument}),
            "agent": (
                "Agent",
                {
                    "description": "task",
                    "prompt": TASK,
                    "subagent_type": self.agent_type or "general-purpose",
                    "run_in_background": False,
                },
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
        text = f"<summary>{SUMMARY}</summary>" if summarising else LAST_WORDS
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
