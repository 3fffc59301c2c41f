"""Plays a case as a conversation in Claude Code, and judges the text that the model would get."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.choosing.cases import Case
from rulecue import hosts
from rulecue.core import events
from rulecue.core.events import Call, Replacement
from rulecue.hook.simulation import SimulatedAgent
from rulecue.rules.library import Library

# A topic came if this share of its lines did.
_ENOUGH = 0.8


@dataclass(frozen=True)
class Reply:
    """One call of the agent, and what the model has from rulecue at its next request."""

    call: Call
    text: str
    is_held: bool


@dataclass(frozen=True)
class Result:
    case: Case
    replies: list[Reply]
    # The share of its lines that came, for each needed rule or topic that did not come.
    missed: dict[str, float]

    @property
    def characters(self) -> int:
        return sum(len(reply.text) for reply in self.replies)

    @property
    def holds(self) -> int:
        return sum(reply.is_held for reply in self.replies)

    def transcript(self) -> str:
        """Return what was missed, and then every call with its text, for a person to read."""
        lines = [f"{self.case.name}: {self.characters:,} characters, {self.holds} holds"]
        for label, needed in self.case.needed.items():
            if label in self.missed:
                lines += [f"MISSED {label} ({self.missed[label]:.0%} of {len(needed)} lines)", f"       {needed[0]}"]
            else:
                lines.append(f"came   {label}")
        for reply in self.replies:
            held = "held, " if reply.is_held else ""
            lines += [f"\n===== {reply.call.kind} {reply.call.target} ({held}{len(reply.text):,})", reply.text]
        return "\n".join(lines) + "\n"


def play(case: Case, root: Path) -> Result:
    """Make each call in a reply of its own, and a held call once more. Nothing is run or written."""
    agent = SimulatedAgent(Library([str(root)]), hosts.get("claude"))
    agent.prompt()
    replies: list[Reply] = []
    before_last_write = 0
    for step in case.steps:
        call = _call(step, root)
        replies.append(_reply(agent, call))
        if replies[-1].is_held:
            replies.append(_reply(agent, call))
        if "write" in step:
            before_last_write = len(replies) - 1
    text = "\n".join(reply.text for reply in replies[:before_last_write])
    shares = {label: sum(line in text for line in lines) / len(lines) for label, lines in case.needed.items()}
    return Result(case, replies, {label: share for label, share in shares.items() if share < _ENOUGH})


def _call(step: dict[str, Any], root: Path) -> Call:
    if "read" in step:
        return Call(events.READ, str(root / step["read"]))
    if "shell" in step:
        return Call(events.SHELL, step["shell"], change=step["shell"])
    file = str(root / step["write"])
    hunks = step.get("hunks", [["", step.get("words", "")]])
    change = "\n".join(text for hunk in hunks for text in hunk if text)
    if step["new"]:
        return Call(events.WRITE, file, change, content=change)
    return Call(events.EDIT, file, change, edits=tuple(Replacement(old, new) for old, new in hunks))


def _reply(agent: SimulatedAgent, call: Call) -> Reply:
    start = len(agent.steps)
    if call.kind == events.READ:
        agent.read(call.target)
    else:
        agent.call(call)
    agent.boundary()
    steps = agent.steps[start:]
    text = "\n\n".join(step.text for step in steps if step.text)
    return Reply(call, text, is_held=any(step.answer.denial for step in steps))
