"""Which folders a project's patterns can reach, so that a look leaves the others alone."""

from __future__ import annotations

import os

from rulecue.checks.source import as_text, read
from rulecue.checks.sweep import Deadline
from rulecue.core.records import Record
from rulecue.rules.globs import IGNORE_CASE
from rulecue.system import cache, state
from rulecue.system.stamps import UNSETTLED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from rulecue.rules.model import Rule, Segment
    from rulecue.rules.store.index import Index

_READING_SECONDS = 0.3


class Reach(Record):
    # For a folder, the endings of the files that may be governed in it and below it. Folders end with a slash.
    endings: dict[str, tuple[str, ...]]
    # Those folders and the ones above them. Patterns spell them out, so they count even where git ignores them.
    on_the_way: set[str]
    # The plain names in the root's .gitignore, and its plain paths between slashes.
    ignored: set[str]


def reach_of(root: str, indexes: list[Index]) -> Reach:
    """`indexes` are those whose patterns start at the root."""
    endings = _endings(root, indexes)
    on_the_way = {folder[: at + 1] for folder in endings for at, char in enumerate(folder) if char == "/"}
    return Reach(endings, on_the_way, _ignored(root))


def _endings(root: str, indexes: list[Index]) -> dict[str, tuple[str, ...]]:
    """Thousands of rules take several events to read. Until then, any file may be governed."""
    version = hash(tuple(stamp for index in indexes for stamp in index.stamps))
    stored_at = state.folder(state.INDEXES, state.short_hash(f"reach\0{root}"))
    found: dict[str, set[str]]
    stored_version, done, found = cache.load(stored_at) or (None, 0, {})
    if stored_version != version or any(UNSETTLED in index.stamps for index in indexes):
        done, found = 0, {}
    total = sum(len(index.files()) for index in indexes)
    if done < total:
        deadline = Deadline(_READING_SECONDS)
        unread = [(index, number) for index in indexes for number in range(len(index.files()))][done:]
        for index, number in unread:
            for segments in _globs(index.rule(number)):
                found.setdefault(_folder(segments), set()).add(_ending(segments[-1]))
            done += 1
            if deadline.has_passed():
                break
        cache.save(stored_at, (version, done, found))
    if done < total:
        found[""] = {""}
    return {folder: ("",) if "" in each else tuple(each) for folder, each in found.items()}


def _globs(rule: Rule) -> Iterator[list[Segment]]:
    for pattern in (*rule.patterns, *rule.checked):
        if not pattern.excludes:
            yield from (segments for _, segments in pattern.globs)


def _is_plain(text: str) -> bool:
    """Whether a name on disk can only be spelt as the pattern spells it."""
    return text.isascii() and not IGNORE_CASE


def _folder(segments: list[Segment]) -> str:
    folder = ""
    for segment in segments[:-1]:
        if not isinstance(segment, str) or not _is_plain(segment):
            break
        folder += f"{segment}/"
    return folder


def _ending(name: Segment) -> str:
    ending = name[-1] if isinstance(name, tuple) else name
    return ending if isinstance(ending, str) and _is_plain(ending) else ""


def _ignored(root: str) -> set[str]:
    lines = (as_text(read(os.path.join(root, ".gitignore")) or b"") or "").split("\n")
    taken_back = {line.strip().strip("!/").rpartition("/")[2] for line in lines if line.startswith("!")}
    ignored = set()
    for line in lines:
        entry = line.strip().removeprefix("**/").rstrip("/")
        if entry.rpartition("/")[2] not in taken_back:
            ignored.add(f"/{entry.lstrip('/')}/" if "/" in entry else entry)
    return ignored
