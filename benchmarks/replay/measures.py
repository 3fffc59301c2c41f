"""Replays a project in two ways. Each returns sums, from which `__main__` makes the figures."""

from __future__ import annotations

import itertools
import os
from collections import Counter
from collections.abc import Iterator

from benchmarks.replay import projects, reading
from benchmarks.replay.projects import Project
from rulecue import hosts
from rulecue.commands.replay.playing import RETRY, FileEdit, PlayedReply, play
from rulecue.rules.library import Library

_MAX_FILES = 8
# A file's rules fit if they are within both limits of the settings that `init` writes, together and one by one.
_ALL_RULES, _ONE_RULE = 40_000, 4 * 9400


def _bodies(library: Library, change: FileEdit) -> dict[str, str]:
    """Return the text of each rule file that governs a file."""
    hits = library.hits([os.path.join(library.project.roots[0], change.path)])
    return {rule.path: body.text for hit in hits for rule in hit.copies if (body := library.body(rule))}


def _governed(library: Library, project: Project) -> Iterator[list[FileEdit]]:
    for commit in project.commits:
        if changes := [change for change in commit[:200] if change.status != "D" and _bodies(library, change)]:
            yield changes


def _loaded_by_host(reply: PlayedReply) -> list[str]:
    return [entry["rule"] for step in reply.steps for entry in step.entries if entry["kind"] == "native"]


def _blocks(reply: PlayedReply) -> list[tuple[str, str | None]]:
    """Return each rule of a reply with our text of it, which is None for one that the host loaded."""
    return [*((rule, None) for rule in _loaded_by_host(reply)), *reading.blocks(reply.text)]


def _faults(replies: list[PlayedReply], bodies: dict[str, str], at_start: str) -> Counter[str]:
    """Count a conversation's characters, holds and faults. `at_start` is what the host loaded before any rule."""
    sums = Counter(conversations=1, characters=sum(len(reply.text) for reply in replies))
    sums["holds"] = sum(reply.is_held for reply in replies)
    sums["held_retries"] = sum(reply.is_held and reply.action == RETRY for reply in replies)
    had = " ".join(at_start.split())
    sent: dict[str, str] = {}
    for rule, inside in (block for reply in replies for block in _blocks(reply)):
        if inside is None:
            had += " " + " ".join(bodies[rule].split())
            continue
        sums["repeated"] += sum(len(passage) for passage in reading.passages(inside) if passage in had)
        sums["orphans"] += reading.items_without_lead_in(bodies[rule], inside)
        had += " " + " ".join(inside.split())
        sent[rule] = sent.get(rule, "") + "\n" + inside
    sums["copies"] = sum(reading.are_copies(one, other) for one, other in itertools.combinations(sent.values(), 2))
    return sums


def _completeness(library: Library, replies: list[PlayedReply], at_start: str) -> Counter[str]:
    """Count whether the rules of a written file fit, and if so, whether all their lines came before the write."""
    edit = replies[0].edit
    bodies = _bodies(library, edit)
    matches = library.match([os.path.join(library.project.roots[0], edit.path)])
    # An agent gets only one of a rule's copies.
    rules = [[bodies[copy.path] for copy in match.copies if copy.path in bodies] for match in matches]
    sizes = [max(map(len, copies), default=0) for copies in rules]
    counts = Counter(writes=1, late=any(reading.blocks(reply.text) for reply in replies[1:]))
    if sum(sizes) > _ALL_RULES or max(sizes) > _ONE_RULE:
        return counts
    hold = replies[0].text if replies[0].is_held else ""
    had = " ".join(" ".join([at_start, hold, *map(bodies.get, _loaded_by_host(replies[0]))]).split())

    def came(body: str) -> bool:
        # A passage that came in another rule may have had another heading level there, or no bullet.
        return all(" ".join(line.lstrip("#-* ").split()) in had for line in reading.lines(body))

    return counts + Counter(fit=1, whole=all(any(map(came, copies)) for copies in rules if copies))


def unread_writes(project: Project) -> Counter[str]:
    """Write each commit's first governed file in Codex without reading it, and then three times more."""
    sums: Counter[str] = Counter()
    with projects.unpacked(project) as library:
        for changes in _governed(library, project):
            replies = play(library, hosts.get("codex"), changes[:1] * 4, unread=True)
            at_start = project.rules.get("AGENTS.md", "")
            sums += _faults(replies, _bodies(library, changes[0]), at_start)
            sums += _completeness(library, replies, at_start)
    return sums


def reads_then_edits(project: Project) -> Counter[str]:
    """Read and then edit each governed file of each commit in Claude Code."""
    sums: Counter[str] = Counter()
    with projects.unpacked(project) as library:
        at_start = project.rules.get("CLAUDE.md", "")
        for changes in _governed(library, project):
            if len(changes) > _MAX_FILES:
                continue
            replies = play(library, hosts.get("claude"), changes)
            bodies = {rule: body for change in changes for rule, body in _bodies(library, change).items()}
            sums += _faults(replies, bodies, at_start)
    return sums
