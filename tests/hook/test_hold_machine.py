"""Seeded random conversations against the pipeline and a real ledger, checked against what the model was sent."""

import contextlib
import gc
import random
import re
import shutil
import time
from dataclasses import dataclass, field

import pytest

from rulecue import hosts
from rulecue.core.events import Answer
from rulecue.core.flags import Flags
from rulecue.core.text import utf16_length
from rulecue.hook import pipeline
from rulecue.hook.ledger import DiskLedger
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


class Crash(BaseException):
    """The hook's process ends here."""


class Turns:
    """A model that breaks checks and never mends them, in a host whose events come late, twice or not at all."""

    def __init__(self, repo, seed, monkeypatch):
        self.repo, self.random, self.monkeypatch = repo, random.Random(seed), monkeypatch
        repo.config(hold=False, send_back=True)
        repo.write("AGENTS.md", "Add a note.\n<!-- rulecue: also: notes/** -->\n")
        repo.commit()
        monkeypatch.chdir(repo.root)
        self.agent = Agent(repo, ["claude", "codex"][seed % 2])
        self.host = hosts.get(self.agent.host)
        # With the state lost, only the host's flag is left. Otherwise our own count must do without that flag.
        self.loses_state = seed % 4 < 2
        self.serial = self.times = 0
        self.past, self.sent_back_for = [], set()
        self.prompt()

    def send(self, payload):
        def crash(*arguments):
            raise Crash

        replies = []
        with self.monkeypatch.context() as patch, contextlib.suppress(Crash):
            if self.random.random() < 0.15:
                steps = [(DiskLedger, "confirm"), (Flags, "mark"), (Flags, "append"), (Flags, "drop"), (Flags, "put")]
                patch.setattr(*self.random.choice(steps), crash)
            pipeline.handle(self.host, self.host.read(payload), Storage(), replies.append)
        # A crash leaves the ledger open, and a real one would have released its lock.
        gc.collect()
        return replies[0] if replies else Answer()

    def prompt(self):
        self.serial += 1
        self.agent.extra = {"prompt_id" if self.agent.host == "claude" else "turn_id": str(self.serial)}
        self.was_sent_back = False
        self.send(self.agent.payload("boundary"))

    def write(self):
        self.serial += 1
        file = f"src/{self.random.randrange(30)}.py"
        call = self.agent.tool("shell", f"echo {self.serial} >> {file}")
        before, after = (self.agent.payload(kind, *call) for kind in ("before", "after"))
        self.past += [before, after]
        self.send(before)
        self.repo.write(file, f"{self.serial}\n")
        self.send(after)

    def stop(self):
        text = self.send(self.agent.stop_payload(sent_back=self.was_sent_back and self.loses_state)).denial
        if text:
            files = set(re.findall(r"This turn changes (.*)\.", text))
            assert not self.was_sent_back, "the model was sent back twice for one prompt"
            assert files and files.isdisjoint(self.sent_back_for), "a finding sent the model back twice"
            self.sent_back_for |= files
            self.was_sent_back = True
            self.times += 1

    def repeat(self):
        if self.past:
            self.send(self.random.choice(self.past))

    def reset(self):
        self.send(self.agent.payload("reset"))

    def lose(self):
        if self.loses_state:
            shutil.rmtree(self.repo.state, ignore_errors=True)
            self.sent_back_for.clear()
        else:
            for ledger in self.repo.state.glob("conversations/*/ledger.db"):
                ledger.unlink()


@pytest.mark.parametrize("seed", range(8))
def test_no_order_of_events_crash_or_lost_state_sends_the_model_back_twice(repo, monkeypatch, seed):
    turns = Turns(repo, seed, monkeypatch)
    actions = [turns.write, turns.stop, turns.prompt, turns.repeat, turns.reset, turns.lose]
    for action in turns.random.choices(actions, [6, 6, 2, 1, 1, 1], k=100):
        action()
    assert turns.times > 1
