"""Gemini CLI."""

import json

from tests.real_hosts.hosts.base import BIN, FILE_SERVER, LAST_WORDS, TASK, Host, events
from tests.real_hosts.model import SUMMARY


class Gemini(Host):
    program = BIN / "gemini"
    compressing = False

    def run(self, model):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"disableLoopDetection": True, "skipNextSpeakerCheck": False},
        }
        if self.has_server:
            settings["mcpServers"] = {"files": {"command": FILE_SERVER, "args": [str(self.root)]}}
        self.add_settings(".gemini/settings.json", settings)
        self.env |= {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        self.call("--model", "gemini-3-pro-preview", "--yolo", "--prompt", "Go.")

    def compact(self, attempt):
        return [], True

    def tool(self, kind, argument):
        if kind == "server":
            return f"mcp_files_{argument[0]}", argument[1]
        path = str(self.root / str(argument))
        return {
            "read": ("read_file", {"file_path": path}),
            "write": ("write_file", {"file_path": path, "content": "new\n"}),
            "edit": ("replace", {"file_path": path, "instruction": "edit", "old_string": "old", "new_string": "new"}),
            "shell": ("run_shell_command", {"command": argument}),
            "agent": ("invoke_agent", {"agent_name": self.agent_type or "generalist", "prompt": TASK}),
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
                {"text": LAST_WORDS}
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
