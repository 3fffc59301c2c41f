"""The three ways in which a project is replayed. Each returns sums, of which `__main__` makes figures."""

from __future__ import annotations

import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator

from benchmarks.replay import projects, reading
from benchmarks.replay.projects import Project
from rulecue import hosts
from rulecue.commands.replay.playing import READ, RETRY, FileEdit, PlayedReply, play
from rulecue.rules.library import Library

LONG = 9400
_MAX_FILES = 8
_HOLD = 60_000
_VERY_LONG, _TOPIC = 28_000, 20_000


def _bodies(library: Library, change: FileEdit) -> dict[str, str]:
    """The text of each rule file that governs a file."""
    hits = library.hits([os.path.join(library.project.roots[0], change.path)])
    return {rule.path: body.text for hit in hits for rule in hit.copies if (body := library.body(rule))}


def _governed(library: Library, project: Project) -> Iterator[list[FileEdit]]:
    for commit in project.commits:
        if changes := [change for change in commit[:200] if change.status != "D" and _bodies(library, change)]:
            yield changes


def _loaded_by_host(reply: PlayedReply) -> list[str]:
    return [entry["rule"] for step in reply.steps for entry in step.entries if entry["kind"] == "native"]


def _blocks(reply: PlayedReply) -> list[tuple[str, str | None]]:
    """Each rule of a reply with our text of it, which is None for one that the host loaded."""
    return [*((rule, None) for rule in _loaded_by_host(reply)), *reading.blocks(reply.text)]


def _faults(replies: list[PlayedReply], bodies: dict[str, str], at_start: str) -> Counter[str]:
    """`at_start` is what the host has loaded before any rule."""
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


def unread_writes(project: Project) -> Counter[str]:
    """In Codex, a commit's first governed file is written unread, and then three times more."""
    sums: Counter[str] = Counter()
    with projects.unpacked(project) as library:
        for changes in _governed(library, project):
            replies = play(library, hosts.get("codex"), changes[:1] * 4, unread=True)
            sums += _faults(replies, _bodies(library, changes[0]), project.rules.get("AGENTS.md", ""))
            if replies[0].is_held:
                late = sum(len(inside) for reply in replies[1:] for _, inside in reading.blocks(reply.text))
                had_room = len(replies[0].text) + late <= _HOLD
                sums.update(held=1, late=bool(late and had_room), over_the_hold=not had_room)
    return sums


def reads_then_edits(project: Project) -> Counter[str]:
    """In Claude Code, each governed file of a commit is read and then edited."""
    sums: Counter[str] = Counter()
    with projects.unpacked(project) as library:
        at_start = project.rules.get("CLAUDE.md", "")
        for changes in _governed(library, project):
            if len(changes) > _MAX_FILES:
                continue
            replies = play(library, hosts.get("claude"), changes)
            by_file = {change.path: _bodies(library, change) for change in changes}
            bodies = {rule: body for of_file in by_file.values() for rule, body in of_file.items()}
            sums += _faults(replies, bodies, at_start)
            # What the host loads by itself is not ours to measure.
            for rule in dict(block for reply in replies for block in reading.blocks(reply.text)):
                if len(bodies[rule]) > LONG:
                    files = [path for path, of_file in by_file.items() if rule in of_file]
                    sums += _of_long_rule(rule, bodies, files, replies, at_start)
    return sums


def _of_long_rule(
    rule: str, bodies: dict[str, str], files: list[str], replies: list[PlayedReply], at_start: str
) -> Counter[str]:
    body = bodies[rule]
    texts = ["\n".join([reply.text, *map(bodies.get, _loaded_by_host(reply))]) for reply in replies]
    first_edit = next(
        at
        for at, reply in enumerate(replies)
        if reply.edit.path in files and reply.action != READ and not reply.is_held
    )
    in_all = reading.lines("\n".join([at_start, *texts]))
    in_time = reading.lines("\n".join([at_start, *texts[:first_edit]]))
    wanted = reading.rule_section_lines(body)
    names = [file.rpartition("/")[2] for file in files]
    naming = {line for line in reading.lines(body) if any(name in line for name in names)}
    sums = Counter(long_rules=1, wanted=len(wanted), got=len(wanted & in_all), in_time=len(wanted & in_time))
    return sums + Counter(naming=len(naming), got_naming=len(naming & in_all))


def topics(project: Project) -> Counter[str]:
    """In Codex, with one very long spec for every file, each file that one of its topics names is written unread."""
    sums: Counter[str] = Counter()
    names = Counter(path.rpartition("/")[2] for path in project.tracked)
    for spec in project.unscoped_specs():
        body = project.rules[spec]
        if len(body) <= _VERY_LONG:
            continue
        small = [section for section in reading.sections(body) if section.level == 2 and len(section.text) < _TOPIC]
        words = [set(re.findall(r"[\w./-]*\w", section.text)) for section in small]
        with projects.unpacked(project.with_only([spec])) as library:
            for path in project.tracked:
                name = path.rpartition("/")[2]
                # By its path, or by a name that no other file has.
                spellings = {path, name} if names[name] == 1 and "." in name else {path}
                naming = [section for section, used in zip(small, words, strict=True) if used & spellings]
                if naming and path != spec:
                    hold = play(library, hosts.get("codex"), [FileEdit("M", path)], unread=True)[0].text
                    shown = reading.lines(hold)
                    whole = [reading.lines(section.text) <= shown for section in naming]
                    sums.update(files=1, characters=len(hold), one_whole=any(whole), all_whole=all(whole))
                    sums.update(topics=len(whole), whole=sum(whole))
    return sums
