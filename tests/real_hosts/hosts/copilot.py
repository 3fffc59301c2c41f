"""Copilot CLI."""

from tests.real_hosts.hosts.base import BIN, FILE_SERVER, TASK, ChatHost, patch
from tests.real_hosts.model import FILLER, text_of


class Copilot(ChatHost):
    program = BIN / "copilot"
    model_id = "claude-sonnet-4.6"
    full_tokens = 200_000

    def run(self, model):
        self.put(".copilot/config.json", {"trustedFolders": [str(self.root)]})
        if self.has_server:
            server = {"type": "local", "command": FILE_SERVER, "args": [str(self.root)], "tools": ["*"]}
            self.put(".copilot/mcp-config.json", {"mcpServers": {"files": server}})
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": self.model_id,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(self.full_tokens),
        }
        self.call(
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
        if kind == "server":
            return f"files-{argument[0]}", argument[1]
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
                    "agent_type": self.agent_type or "general-purpose",
                    "mode": "sync",
                    "prompt": TASK,
                },
            ),
        }[kind]


class CopilotPatch(Copilot):
    model_id = "gpt-5.4"

    def tool(self, kind, argument):
        return ("apply_patch", patch(kind, argument)) if kind in ("write", "edit") else super().tool(kind, argument)
