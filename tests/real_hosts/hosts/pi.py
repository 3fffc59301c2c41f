"""Pi 0 and 1."""

from tests.real_hosts.hosts.base import FILE_SERVER, PACKAGES, ChatHost, script_of


class Pi(ChatHost):
    program = PACKAGES / "@mariozechner/pi-coding-agent/dist/cli.js"
    own_options = ()

    def run(self, model):
        provider = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        provider["models"] = [{"id": "scripted", "contextWindow": self.full_tokens}]
        self.put(".pi/agent/models.json", {"providers": {"lab": provider}})
        self.put(".pi/agent/settings.json", {"compaction": {"enabled": False, "keepRecentTokens": 1}})
        self.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
        options = ("--provider", "lab", "--model", "scripted", *self.own_options)
        if self.has_server:
            self.put(
                ".pi/agent/mcp.json", {"mcpServers": {"files": {"command": FILE_SERVER, "args": [str(self.root)]}}}
            )
        if self.on_screen:
            self.show(*options, "Go.")
            return
        if not any(step.get("compact") or step.get("prompt") for step in model.scripts["main"]):
            # In this mode a child that stayed attached would keep Pi from exiting.
            self.call(*options, "-p", "Go.")
            return
        with self.talk(*options, "--mode", "rpc") as ask:
            while True:
                ask({"type": "prompt", "message": "Go on."}, lambda line: line["type"] == "agent_end")
                if not (prompt := model.take_prompt()):
                    return
                if prompt == "/compact":
                    ask({"type": "compact"}, lambda line: line.get("command") == "compact")

    def compact(self, attempt):
        return [], False

    def tool(self, kind, argument):
        if kind == "server":
            return f"mcp__files__{argument[0]}", argument[1]
        return {
            "read": ("read", {"path": self.relative(argument)}),
            "write": ("write", {"path": self.relative(argument), "content": "new\n"}),
            "edit": ("edit", {"path": self.relative(argument), "edits": [{"oldText": "old", "newText": "new"}]}),
            "shell": ("bash", {"command": argument}),
        }[kind]


class Pi1(Pi):
    program = PACKAGES / "@earendil-works/pi-coding-agent/dist/bundle/cli.js"
    own_options = ("--approve",)


class PiCodeMode(Pi1):
    """One script makes all the calls of a reply, and carries on after a denial."""

    own_options = ("--approve", "-t", "+codemode")

    def tools(self, calls):
        if not calls:
            return []
        return [("codemode", {"code": calls[0][1] if calls[0][0] == "script" else script_of(super().tools(calls))})]
