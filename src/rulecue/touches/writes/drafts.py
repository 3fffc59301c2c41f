"""Applies a call's changes to copies of the files in memory."""

from __future__ import annotations

import os
from collections.abc import Sequence

from rulecue.core.events import Replacement
from rulecue.core.records import Record
from rulecue.core.text import Unreadable, read_bytes
from rulecue.touches import model
from rulecue.touches.model import UNKNOWN, PlannedChange

MAX_BYTES = 1 << 21


class PlannedFile(Record):
    """The state of one file after the changes that have been applied so far."""

    # This is None once the text cannot be known. It may also have UNKNOWN in it.
    text: str | None
    # The file on disk that the text started from, or "" if the call wrote all of it.
    origin: str = ""
    added: str = ""
    removed: str = ""
    is_deleted: bool = False
    # Whether the call writes any text of its own, and whether some of it is only known once the call has run.
    is_authored: bool = False
    has_unknown_lines: bool = False
    # Whether git or a formatter changed the file.
    is_rearranged: bool = False

    def rewritten(self, text: str | None, added: str, removed: str = "") -> PlannedFile:
        """Return the state after a change of the call's own, which leaves this text."""
        return self.replace(
            text=text,
            added=self.added + added,
            removed=self.removed + removed,
            is_deleted=False,
            is_authored=True,
            has_unknown_lines=self.has_unknown_lines or _has_unknown_lines(added),
        )


class Drafts:
    """The planned state of each file that a call changes. The disk is only read."""

    def __init__(self) -> None:
        self._drafts: dict[str, PlannedFile] = {}
        self._texts: dict[str, str | None] = {}

    def on_disk(self, file: str) -> str | None:
        """Return a file's present text: "" if it is missing, and None if it is binary or too large."""
        if file not in self._texts:
            self._texts[file] = _read(file)
        return self._texts[file]

    def of(self, file: str) -> PlannedFile:
        """Return a file's state after the changes so far."""
        if file in self._drafts:
            return self._drafts[file]
        return PlannedFile(self.on_disk(file), origin=file if os.path.lexists(file) else "")

    def apply(self, changes: Sequence[PlannedChange]) -> None:
        """Apply these changes in order."""
        for change in changes:
            self._drafts[change.file] = self._changed(change)

    def edit(self, file: str, edits: Sequence[Replacement]) -> None:
        """Apply a file tool's replacements to a file."""
        draft = self.of(file)
        for edit in edits:
            old, new = _normalized(edit.old), _normalized(edit.new)
            text = None if draft.text is None else _replaced(draft.text, old, new, everywhere=edit.everywhere)
            draft = draft.rewritten(text, _as_lines(new), _as_lines(old))
        self._drafts[file] = draft

    def _changed(self, change: PlannedChange) -> PlannedFile:
        draft, text = self.of(change.file), _normalized(change.text)
        match change.action:
            case model.PUT if change.may_not_run and draft.added:
                # Either text may be the one that stays.
                return draft.rewritten(None, text)
            case model.PUT:
                return PlannedFile("").rewritten(text, text)
            case model.APPEND:
                return draft.rewritten(None if draft.text is None else draft.text + text, text)
            case model.APPLY_PATCH | model.APPLY_DIFF:
                return _patched(draft, change.action, text)
            case model.DELETE:
                return PlannedFile("", is_deleted=True)
            case model.COPY if change.source in self._drafts or os.path.isfile(change.source):
                return self.of(change.source)
            case model.FORMAT:
                return draft.replace(text=None, is_rearranged=True)
            case model.RESTORE:
                return PlannedFile(None, origin=change.file, is_rearranged=True)
        return draft.replace(text=None, is_deleted=False, is_authored=True, has_unknown_lines=True)


def _read(file: str) -> str | None:
    if not os.path.lexists(file):
        return ""
    if not os.path.isfile(file):
        return None
    try:
        data = read_bytes(file, MAX_BYTES + 1)
    except Unreadable:
        return None
    if len(data) > MAX_BYTES or b"\0" in data:
        return None
    return _normalized(data.decode(errors="replace"))


def _normalized(text: str) -> str:
    """Drop a byte-order mark and Windows line ends, which file tools ignore and a check must not see as a change."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _as_lines(text: str) -> str:
    return text + "\n" if text and not text.endswith("\n") else text


def _has_unknown_lines(text: str) -> bool:
    return UNKNOWN in text and any(set(line.strip()) == {UNKNOWN} for line in text.split("\n"))


def _replaced(text: str, old: str, new: str, *, everywhere: bool) -> str | None:
    """Return the text after one edit, or None if the tool would refuse the edit or would have to guess."""
    if not old:
        # An edit with no old text creates the file.
        return None if text else new
    count = text.count(old)
    if count == 0 or (count > 1 and not everywhere) or count * (len(new) - len(old)) > MAX_BYTES:
        return None
    return text.replace(old, new)


def _patched(draft: PlannedFile, action: str, body: str) -> PlannedFile:
    from rulecue.touches.writes import hunks

    parsed = hunks.parse(body)
    apply = hunks.apply_patch if action == model.APPLY_PATCH else hunks.apply_diff
    return draft.rewritten(
        None if draft.text is None else apply(draft.text, parsed),
        added="".join(line + "\n" for hunk in parsed for line in hunk.lines_marked("+")),
        removed="".join(line + "\n" for hunk in parsed for line in hunk.lines_marked("-")),
    )
