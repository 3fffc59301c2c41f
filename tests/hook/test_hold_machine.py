"""Seeded random conversations against the pipeline and a real ledger, checked against what the model was sent."""

import random
import re
import time
from dataclasses import dataclass, field

import pytest

from rulecue import hosts
from rulecue.core.events import Answer
from rulecue.core.text import utf16_length
from rulecue.hook import pipeline
from rulecue.hook.storage import Storage
from tests.support.agents import Agent

FILES = ["a/x.ts", "a/y.ts", "a/deep/z.ts", "b/x.ts", "c/x.ts"]
PATTERNS = {"all": "**/*.ts", "a": "a/", "deep": "a/deep/", "b": "b/", "exact": "a/x.ts"}
GOVERNS = {"all": "", "a": "a/", "deep": "a/deep/", "b": "b/", "exact": "a/x.ts"}


@dataclass
class Context:
    """What one agent's model has, going by the hook's output alone."""

    agent: Agent
    # Rules sent or indexed, in this reply and in earlier ones.
    arriving: set = field(default_factory=set)
    known: set = field(default_factory=set)
    has_new_rule: bool = False
    bodies: list = field(default_factory=list)
    held: set = field(default_factory=set)
    retries: set = field(default_factory=set)
    # The files that a finding has held, in this reply and in earlier ones. A reset of the agent does not clear these.
    stopping: set = field(default_factory=set)
    stopped: set = field(default_factory=set)


class World:
    def __init__(self, repo, seed, monkeypatch):
        self.repo, self.random = repo, random.Random(seed)
        self.host = self.random.choice(["claude", "codex"])
        self.has_boundaries = seed % 4 != 0
        self.budget = self.random.choice([1200, 2500, 28_000])
        repo.config(
            hold=True, max_total_chars=1200, max_hold_chars=self.budget, max_pages=2, refresh_window_seconds=100
        )
        self.versions = dict.fromkeys(PATTERNS, 0)
        for name in PATTERNS:
            self.edit_rule(name)
        repo.write("AGENTS.md", "Write nothing bad.\n<!-- rulecue: forbid: BAD -->\n")
        self.held_findings = 0
        self.now, self.serial = 1e9, 0
        monkeypatch.setattr(time, "time", lambda: self.now)
        monkeypatch.chdir(repo.root)
        self.contexts = [Context(Agent(repo, self.host, name=name)) for name in ("", "one", "two")]
        self.boundary(self.contexts[0])

    def edit_rule(self, name):
        self.versions[name] += 1
        filler = "A line of the rule.\n" * self.random.choice([1, 20, 40, 150])
        self.repo.rule(name, PATTERNS[name], f"START-{name}-{self.versions[name]}\n{filler}")

    def send(self, context, payload):
        replies = []
        host = hosts.get(self.host)
        pipeline.handle(host, host.read(payload), Storage(), replies.append)
        reply = replies[0] if replies else Answer()
        text = reply.denial + reply.context
        assert utf16_length(text) <= (self.budget if reply.denial else 1200)
        context.arriving |= set(re.findall(r"(?:<spec-context [^>]*|- )\.trellis/spec/(\w+)\.md", text))
        context.has_new_rule |= "<spec-context" in text
        context.bodies += re.findall(r"START-\S+", text)
        assert len(context.bodies) == len(set(context.bodies)), "a body came twice in one context"
        return reply

    def boundary(self, context):
        if self.has_boundaries:
            self.send(context, context.agent.payload("boundary"))
        context.known |= context.arriving
        context.retries |= context.held
        context.has_new_rule = False
        context.stopped |= context.stopping
        context.held, context.stopping = set(), set()

    def reset(self, context):
        self.send(context, context.agent.payload("reset"))
        for at, each in enumerate(self.contexts):
            if each is context:
                self.contexts[at] = Context(each.agent, stopped=each.stopped | each.stopping)
            elif not context.agent.name:
                self.contexts[at] = Context(each.agent)

    def write(self, context, file):
        self.serial += 1
        agent = context.agent
        is_bad = self.random.random() < 0.3
        line = f"{'BAD' if is_bad else 'fine'} {self.serial}"
        tool, arguments = agent.tool("shell", f"echo {line} >> {file}")
        before = self.send(context, agent.payload("before", tool, arguments))
        may_stop = is_bad and file not in context.stopped and file not in context.retries
        if before.denial:
            self.check_hold(context, file, before, may_stop)
            assert (line in before.denial + before.context) == is_bad
            return True
        if self.has_boundaries:
            assert {name for name, start in GOVERNS.items() if file.startswith(start)} <= context.known
            assert not may_stop, "a write that breaks a check ran before its finding"
        context.retries.discard(file)
        path = self.repo.root / file
        self.repo.write(file, f"{path.read_text() if path.exists() else ''}{line}\n")
        after = self.send(context, agent.payload("after", tool, arguments))
        assert (before.context + after.context).count(f": {line}\n") == is_bad, "a finding was lost or repeated"
        return False

    def check_hold(self, context, file, answer, may_stop):
        assert file not in context.retries, "a retry was held"
        (context.held if self.has_boundaries else context.retries).add(file)
        if "<spec-finding" in answer.denial + answer.context:
            self.held_findings += 1
            (context.stopping if self.has_boundaries else context.stopped).add(file)
        assert may_stop or context.has_new_rule, "a check held a file a second time"

    def step(self):
        context, file = self.random.choice(self.contexts), self.random.choice(FILES)
        action = self.random.choices(["write", "read", "boundary", "reset", "edit", "clock"], [8, 3, 6, 1, 1, 1])[0]
        if action == "write":
            return self.write(context, file)
        if action == "read":
            self.send(context, context.agent.payload("after", *context.agent.tool("read", file)))
        elif action == "edit":
            self.edit_rule(self.random.choice(list(PATTERNS)))
        elif action == "clock":
            self.now += self.random.choice([-1e6, -150, 60, 150, 1e5])
        else:
            getattr(self, action)(context)
        return False


@pytest.mark.parametrize("seed", range(24))
def test_every_retry_runs_and_no_write_runs_before_its_rules_and_findings(repo, monkeypatch, seed):
    world = World(repo, seed, monkeypatch)
    assert sum(world.step() for _ in range(200)) > 5
    assert world.held_findings > 1
