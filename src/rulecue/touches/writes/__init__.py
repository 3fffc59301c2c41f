"""What a call will do to the text of each file that it writes. Only checks need this, so it is imported late."""

from __future__ import annotations

import os

from rulecue.core.events import PATCH, POWERSHELL, SHELL, Call, CellEdit
from rulecue.core.records import Record
from rulecue.touches import patch
from rulecue.touches.model import ALTER, COPY, PUT, UNKNOWN, UNKNOWN_PART, Change, Touches
from rulecue.touches.programs import UNKNOWN_WORD
from rulecue.touches.writes.drafts import MAX_BYTES, Draft, Drafts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence

__all__ = ["MAX_BYTES", "Write", "describe"]


class Write(Record):
    """One file, as a whole call leaves it. Texts have line feeds for line ends, and no byte-order mark."""

    file: str
    # The text on disk now: empty if there is no file, None if it is binary or over MAX_BYTES. After a move or a
    # copy it is the source's text, so that only what the call changes besides is new.
    before: str | None
    # The text once the call has run: empty if the file is deleted, None if it cannot be known.
    after: str | None
    # The text that the call puts in and takes out, to judge by when `after` or `before` is None.
    added: str = ""
    removed: str = ""
    # Whether the call spells out its new text, in `after` or else in `added`. A delete and a move do.
    is_known: bool = False
    # Whether the file is removed or moved away.
    deletes: bool = False
    # The source of a move or a copy.
    moved_from: str = ""
    # Whether the file is only restored by git or formatted, which is not the agent's text.
    rearranges: bool = False
    # Whether the file's text comes from git, as after `git restore FILE` or `git show REV:FILE > FILE`.
    from_git: bool = False
    # Whether some of the new text comes from a file on disk: a copy, a move or a saved diff. It may be a secret.
    is_copied: bool = False
    # False where the call may leave the file as it is, as `sed -i` does if nothing matches.
    surely_changes: bool = False


def describe(call: Call, cwd: str, touches: Touches, files: Container[str] | None = None) -> list[Write]:
    """For a call that has not run yet. With `files`, only those are described, and no others are read needlessly."""
    wanted = [file for file in touches.writes if files is None or file in files]
    drafts = Drafts()
    if call.cell:
        return [_cell_write(file, drafts.on_disk(file), call.cell) for file in wanted]
    if call.kind in (SHELL, POWERSHELL):
        drafts.apply(_bearing_on(wanted, touches.changes))
    elif call.kind == PATCH:
        drafts.apply(_bearing_on(wanted, patch.changes(call.target, cwd)))
    elif call.content is not None:
        drafts.apply([Change(PUT, file, call.content) for file in wanted])
    elif call.edits:
        for file in wanted:
            drafts.edit(file, call.edits)
    else:
        drafts.apply([Change(ALTER, file) for file in wanted])
    return [_write(file, drafts) for file in wanted]


def _cell_write(file: str, notebook: str | None, cell: CellEdit) -> Write:
    """How the host will lay out the notebook's JSON is not known, so the cell's own text stands for the change."""
    from rulecue.touches.writes import notebooks

    removed = notebooks.source_of(notebook or "", cell.replaces)
    return Write(
        file, before=notebook, after=None, added=cell.source, removed=removed, is_known=True, surely_changes=True
    )


def _bearing_on(files: list[str], changes: Sequence[Change]) -> list[Change]:
    """The changes to these files, and to those that they are copied from."""
    needed = set(files)
    kept = []
    for change in reversed(changes):
        if change.file in needed:
            kept.append(change)
            if change.action == COPY:
                needed.add(change.source)
    return kept[::-1]


def _write(file: str, drafts: Drafts) -> Write:
    draft = drafts.of(file)
    before = drafts.on_disk(draft.origin or file)
    rearranges = draft.is_rearranged and not draft.is_authored
    is_known = not draft.has_unknown_lines and not rearranges
    removed = draft.removed
    if not draft.origin and (is_known or draft.added.strip(UNKNOWN_WORD + "\n")):
        # Nothing of the old text is left.
        removed = before or ""
    return Write(
        file=file,
        before=before,
        after=None if draft.text is None or UNKNOWN in draft.text else draft.text,
        added=_readable(draft.added),
        removed=_readable(removed),
        is_known=is_known,
        deletes=draft.is_deleted,
        moved_from="" if draft.origin == file else draft.origin,
        rearranges=rearranges,
        from_git=rearranges and draft.is_restored,
        is_copied=draft.is_copied or draft.origin not in ("", file),
        surely_changes=_surely_changes(file, draft, drafts.on_disk(file)),
    )


def _surely_changes(file: str, draft: Draft, on_disk: str | None) -> bool:
    if draft.may_not_run:
        return False
    exists = os.path.lexists(file)
    if draft.is_deleted:
        return exists
    if draft.text is None or UNKNOWN in draft.text:
        return _readable(draft.added) != _readable(draft.removed)
    return not exists or draft.text != on_disk


def _readable(text: str) -> str:
    """Without its unknown lines, and with UNKNOWN_PART for what is unknown inside a line."""
    lines = text.replace(UNKNOWN_WORD, UNKNOWN).split("\n")
    return "\n".join(line.replace(UNKNOWN, UNKNOWN_PART) for line in lines if line != UNKNOWN)
