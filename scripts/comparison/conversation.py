"""A seeded conversation in one host: what an agent, its host and the project's authors might do next."""

from comparison import project
from tests.support.agents import Agent, patch

COMMANDS = [
    "cat {0}",
    "head -n 5 {0}",
    "cat {0} {1} | wc -l",
    "echo handle_case_3 > {0}",
    "sed -i s/a/b/ {0} {1}",
    "mv {0} {1}",
    "cd src && cat a.ts",
    "cd big && touch x.ts",
    "cat big/*.ts",
    "python3 -c \"open('{0}', 'w')\"",
    "git status",
]
EDIT_TOOLS = {
    "claude": ["Edit", "MultiEdit"],
    "opencode": ["edit"],
    "gemini": ["replace"],
    "copilot": ["edit"],
    "pi": ["edit"],
    "cursor": ["StrReplace", "Delete"],
}


class Conversation(Agent):
    """Sends each payload to `ask`, which gives back the output that the conversation goes on from."""

    def __init__(self, repo, host, *, cwd, chance, ask, wait):
        super().__init__(repo, host, cwd=cwd)
        self.chance, self.ask, self.wait = chance, ask, wait
        self.has_boundaries = chance.random() < 0.75
        self.opening = "Go."
        self.calls = []
        self.denials = {}
        self.last_write = self.tool("write", self.file())
        self.last_payload = {}

    def send(self, payload):
        self.last_payload = payload
        return self.parse(self.ask(payload), payload)

    def step(self):
        weights = {
            self.read_file: 12,
            self.read_rule: 4,
            self.write_file: 14,
            self.retry: 10,
            self.insist: 1,
            self.apply_patch: 4,
            self.run_command: 10,
            self.end_reply: 18,
            self.prompt: 3,
            self.switch_agent: 3,
            self.switch_conversation: 1,
            self.compact: 3,
            self.start: 1,
            self.lose_context: 3,
            self.repeat_event: 4,
            self.edit_rule: 3,
            self.pause: 3,
            self.send_nonsense: 1,
        }
        (action,) = self.chance.choices(list(weights), list(weights.values()))
        action()

    def file(self):
        path = self.chance.choice([*project.FILES, "big/x.ts", "long/orders.py", "src/a.ts"])
        return str(self.repo.root / path)

    def use(self, tool, arguments, shown="old"):
        call = f"call-{len(self.calls)}"
        self.calls.append(call)
        answer = self.send(self.payload("before", tool, arguments, call))
        if answer.held:
            self.denials[call] = answer.denial
        else:
            self.send(self.payload("after", tool, arguments, call, **self.result(shown)))

    def result(self, shown):
        """The fields in which the host reports a call's output or its failure, if it reports anything."""
        outcome = self.chance.choices(["shown", "unreported", "failed"], [7, 2, 1])[0]
        if outcome == "unreported":
            return {}
        if outcome == "failed":
            return self.failure()
        return self.showing(shown)

    def read_file(self):
        # OpenCode adds the nearest AGENTS.md to what it shows.
        shown = self.chance.choice(["old", (self.repo.root / "web/AGENTS.md").read_text(encoding="utf-8")])
        self.use(*self.tool("read", self.file()), shown)

    def read_rule(self):
        file = self.repo.root / self.chance.choice(project.RULE_FILES)
        text = file.read_text(encoding="utf-8")
        tool, arguments = self.tool("read", str(file))
        if self.chance.random() < 0.3:
            text, arguments = text[: len(text) // 2], arguments | {"limit": 3}
        self.use(tool, arguments, text)

    def write_file(self):
        tool, arguments = self.tool("write", self.file(), f"handle_case_{self.chance.randrange(14)}()")
        self.last_write = self.chance.choice([tool, *EDIT_TOOLS.get(self.host, [])]), arguments
        self.retry()

    def retry(self):
        self.use(*self.last_write)

    def insist(self):
        for _ in range(4):
            self.retry()

    def apply_patch(self):
        text = patch(self.file(), self.file(), self.file())
        if self.host in ("codex", "opencode", "copilot"):
            self.last_write = "apply_patch", {"command": text}
        else:
            self.last_write = self.tool("shell", f"apply_patch <<'END'\n{text}END")
        self.retry()

    def run_command(self):
        self.use(*self.tool("shell", self.chance.choice(COMMANDS).format(self.file(), self.file())))

    def end_reply(self, **fields):
        if not self.has_boundaries:
            return
        if self.host == "gemini":
            fields["llm_request"] = {"messages": [{"role": "user", "content": self.opening}]}
        if self.host == "claude":
            fields["tool_calls"] = [self.denied_call(call, denial) for call, denial in self.denials.items()]
        self.denials = {}
        self.boundary(**fields)

    def denied_call(self, call, denial):
        told = self.chance.choice([denial, "Another hook says no."])
        return {"tool_use_id": call, "tool_response": f"PreToolUse:Write hook error: {told}"}

    def prompt(self):
        if self.host == "claude":
            text = self.chance.choice(["Go on.", f"Look at @{self.file()} and @src/b.ts, please."])
            self.boundary(hook_event_name="UserPromptSubmit", prompt=text)

    def switch_agent(self):
        self.name = self.chance.choice(["", "", "first", "second"])
        if self.host == "gemini":
            self.send(self.payload("before" if self.name else "after", "invoke_agent", {"prompt": "Task."}))
            self.opening = self.name or "Go."
            self.end_reply()

    def switch_conversation(self):
        """Take a few steps in another conversation, or in one without an id."""
        earlier, self.session = self.session, self.chance.choice(["two", None])
        self.read_file()
        self.write_file()
        self.session = earlier

    def start(self):
        source = self.chance.choice(["startup", "resume", "clear"])
        self.send(self.payload("reset", hook_event_name="SessionStart", source=source))

    def lose_context(self):
        """The ways in which hosts lose text without a compaction."""
        if self.host == "codex":
            self.extra = {"transcript_path": f"/{self.chance.randrange(3)}.jsonl"}
        elif self.host == "gemini" and self.chance.random() < 0.5:
            self.opening = f"Summary {self.chance.randrange(3)}."
        elif self.host == "gemini":
            for _ in range(4):
                self.use(*self.tool("read", self.file()), "x" * 60_000)
        elif self.host in ("opencode", "pi"):
            dropped = self.chance.sample(self.calls, len(self.calls) // 2)
            self.send(self.payload(self.chance.choice(["boundary", "reset"]), dropped=dropped))

    def repeat_event(self):
        self.send(self.last_payload)

    def edit_rule(self):
        project.edit(self.repo, self.chance)

    def pause(self):
        self.wait(self.chance.choice([30, 100, 3000, -3000]))

    def send_nonsense(self):
        self.ask(self.chance.choice([[1], {}, self.payload("before", "Unknown", {"file_path": 7})]))
