"""Makes a call's changes on copies of the files in memory."""

from __future__ import annotations

import os

from rulecue.core.events import Replacement
from rulecue.core.records import Record
from rulecue.touches import model
from rulecue.touches.model import UNKNOWN, Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MAX_BYTES = 1 << 21


class Draft(Record):
    """A file after some of the changes."""

    # None once it cannot be known. It may have UNKNOWN in it.
    text: str | None
    # The file on disk that the text grew from. Empty if it was written from nothing.
    origin: str = ""
    added: str = ""
    removed: str = ""
    is_deleted: bool = False
    # Whether the call writes any text of its own, and whether some of it is only known once the call has run.
    is_authored: bool = False
    has_unknown_lines: bool = False
    # Whether git or a formatter had a hand in it.
    is_rearranged: bool = False
    is_restored: bool = False
    # Whether some of the added text comes from a saved diff.
    is_copied: bool = False
    may_not_run: bool = False

    def rewritten(self, text: str | None, added: str, removed: str = "") -> Draft:
        return self.replace(
            text=text,
            added=self.added + added,
            removed=self.removed + removed,
            is_deleted=False,
            is_authored=True,
            has_unknown_lines=self.has_unknown_lines or _has_unknown_lines(added),
        )


class Drafts:
    def __init__(self) -> None:
        self._drafts: dict[str, Draft] = {}
        self._texts: dict[str, str | None] = {}

    def on_disk(self, file: str) -> str | None:
        if file not in self._texts:
            self._texts[file] = _read(file)
        return self._texts[file]

    def of(self, file: str) -> Draft:
        if file in self._drafts:
            return self._drafts[file]
        return Draft(self.on_disk(file), origin=file if os.path.lexists(file) else "")

    def apply(self, changes: Sequence[Change]) -> None:
        for change in changes:
            draft = self._changed(change)
            is_copied = draft.is_copied or change.is_copied
            self._drafts[change.file] = draft.replace(is_copied=is_copied, may_not_run=change.may_not_run)

    def edit(self, file: str, edits: Sequence[Replacement]) -> None:
        draft = self.of(file)
        for edit in edits:
            old, new = _plain(edit.old), _plain(edit.new)
            text = None if draft.text is None else _replaced(draft.text, old, new, everywhere=edit.everywhere)
            draft = draft.rewritten(text, _as_lines(new), _as_lines(old))
        self._drafts[file] = draft

    def _changed(self, change: Change) -> Draft:
        draft, text = self.of(change.file), _plain(change.text)
        match change.action:
            case model.PUT if change.may_not_run and draft.added:
                # Either text may be the one that stays.
                return draft.rewritten(None, text)
            case model.PUT:
                return Draft("").rewritten(text, text)
            case model.APPEND:
                return draft.rewritten(None if draft.text is None else draft.text + text, text)
            case model.APPLY_PATCH | model.APPLY_DIFF:
                return _patched(draft, change.action, text)
            case model.DELETE:
                return Draft("", is_deleted=True)
            case model.COPY if change.source in self._drafts or os.path.isfile(change.source):
                return self.of(change.source)
            case model.FORMAT:
                return draft.replace(text=None, is_rearranged=True)
            case model.RESTORE:
                return Draft(None, origin=change.file, is_rearranged=True, is_restored=True)
        return draft.replace(text=None, is_deleted=False, is_authored=True, has_unknown_lines=True)


def _read(file: str) -> str | None:
    if not os.path.lexists(file):
        return ""
    # Opening a pipe could wait for ever.
    if not os.path.isfile(file):
        return None
    try:
        with open(file, "rb") as opened:
            data = opened.read(MAX_BYTES + 1)
    except OSError:
        return None
    if len(data) > MAX_BYTES or b"\0" in data:
        return None
    return _plain(data.decode(errors="replace"))


def _plain(text: str) -> str:
    """File tools match text whatever its line ends are, and a check must not see a change in them."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _as_lines(text: str) -> str:
    return text + "\n" if text and not text.endswith("\n") else text


def _has_unknown_lines(text: str) -> bool:
    return UNKNOWN in text and any(set(line.strip()) == {UNKNOWN} for line in text.split("\n"))


def _replaced(text: str, old: str, new: str, *, everywhere: bool) -> str | None:
    """None where the tool would refuse, or would have to guess."""
    if not old:
        # This is how an edit makes a file.
        return None if text else new
    count = text.count(old)
    if count == 0 or (count > 1 and not everywhere) or count * (len(new) - len(old)) > MAX_BYTES:
        return None
    return text.replace(old, new)


def _patched(draft: Draft, action: str, body: str) -> Draft:
    from rulecue.touches.writes import hunks

    parsed = hunks.parse(body)
    apply = hunks.apply_patch if action == model.APPLY_PATCH else hunks.apply_diff
    return draft.rewritten(
        None if draft.text is None else apply(draft.text, parsed),
        added="".join(line + "\n" for hunk in parsed for line in hunk.lines_marked("+")),
        removed="".join(line + "\n" for hunk in parsed for line in hunk.lines_marked("-")),
    )
