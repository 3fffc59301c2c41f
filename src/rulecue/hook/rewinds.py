"""Notices that the user has rewound the conversation. No host reports that, and transcripts are never read.

A rewind that restores the code leaves a trace: at the next prompt, a file that the agent changed is back as it was, and
no call of the agent's put it back. Only checksums of the files are stored.
"""

import json
import zlib
from collections.abc import Container, Iterable, Sequence

from rulecue.core.flags import Flags
from rulecue.core.records import Record
from rulecue.core.text import Unreadable, read_bytes

_PROMPTS, _WRITES = "prompts", "first writes"
# A rewind restores every file since the turn that it goes back to, so a few files of each recent turn are enough.
_FILES_IN_A_TURN, _MOST_FILES, _MOST_BYTES = 8, 80, 1 << 20


class _FirstWrite(Record):
    """A file as it was when the agent first tried to write it in one turn."""

    file: str
    turn: int
    checksum: int
    # Whether the file differed from that after the agent's latest call.
    is_changed: bool


def turn(flags: Flags) -> int:
    """Return how many prompts the conversation has had."""
    return flags.total(_PROMPTS)


def before_write(flags: Flags, files: Sequence[str]) -> None:
    """Remember these files as they are, if this turn has not written them yet."""
    present = turn(flags)
    if not present:
        return
    writes = _load(flags)
    known = [write.file for write in writes if write.turn == present]
    if new := [file for file in files if file not in known][: max(0, _FILES_IN_A_TURN - len(known))]:
        _save(flags, [*writes, *(_FirstWrite(file, present, _checksum(file), False) for file in new)][-_MOST_FILES:])


def after_call(flags: Flags, files: Container[str] | None) -> None:
    """Note whether a call has changed these files or put them back. None stands for any file."""
    writes = _load(flags)
    checksums = {file: _checksum(file) for file in {write.file for write in writes} if files is None or file in files}
    if checksums:
        _save(flags, _compared(writes, checksums))


def at_prompt(flags: Flags) -> int | None:
    """Count a prompt, and return the earliest turn that a rewind has undone since the last call, if there is one."""
    flags.add(_PROMPTS)
    writes = _load(flags)
    checksums = {file: _checksum(file) for file in {write.file for write in writes}}
    undone = [write.turn for write in writes if write.is_changed and write.checksum == checksums[write.file]]
    if not undone:
        return None
    _save(flags, _compared([write for write in writes if write.turn < min(undone)], checksums))
    return min(undone)


def _compared(writes: Iterable[_FirstWrite], checksums: dict[str, int]) -> list[_FirstWrite]:
    return [
        write.replace(is_changed=write.checksum != checksums[write.file]) if write.file in checksums else write
        for write in writes
    ]


def _checksum(file: str) -> int:
    try:
        return zlib.crc32(read_bytes(file, _MOST_BYTES))
    except Unreadable:
        return -1


def _load(flags: Flags) -> list[_FirstWrite]:
    try:
        return [_FirstWrite(*fields) for fields in json.loads(flags.get(_WRITES) or "[]")]
    except (ValueError, TypeError):
        return []


def _save(flags: Flags, writes: Iterable[_FirstWrite]) -> None:
    flags.put(_WRITES, json.dumps([write.as_tuple() for write in writes]))
