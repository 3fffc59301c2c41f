"""Works out what a call will do to the text of each file that it writes. Only checks and `when` need this."""

import json
from collections.abc import Container, Sequence

from rulecue.core.events import PATCH, POWERSHELL, SHELL, Call, CellEdit
from rulecue.core.records import Record
from rulecue.touches.model import ALTER, COPY, PUT, UNKNOWN, UNKNOWN_PART, UNKNOWN_WORD, PlannedChange, Touches
from rulecue.touches.writes.drafts import MAX_BYTES, Drafts

__all__ = ["MAX_BYTES", "Write", "describe"]


class Write(Record):
    """What a whole call does to one file. Its texts end lines with a line feed, and have no byte-order mark."""

    file: str
    # The text on disk now, which is empty if there is no file, and None if the file is binary or over MAX_BYTES. For a
    # move or a copy it is the source's text, so that only the call's other changes count as new.
    before: str | None
    # The text after the call, which is empty if the file is deleted, and None if it cannot be known.
    after: str | None
    # The text that the call puts in and takes out. Checks use these when `after` or `before` is None.
    added: str = ""
    removed: str = ""
    # Whether `after`, or else `added`, has all the new text. This is also true for a delete and a move.
    is_known: bool = False
    # Whether the file is removed or moved away.
    deletes: bool = False
    # The source of a move or a copy.
    moved_from: str = ""
    # Whether the file is only formatted or restored by git, so that its new text is not the agent's.
    rearranges: bool = False


def describe(call: Call, cwd: str, touched: Touches, files: Container[str] | None = None) -> list[Write]:
    """Describe the writes of a call that has not run yet. If `files` is given, describe only the writes to those."""
    wanted = [file for file in touched.writes if files is None or file in files]
    drafts = Drafts()
    if call.cell:
        return [_cell_write(file, drafts.on_disk(file), call.cell) for file in wanted]
    if call.kind in (SHELL, POWERSHELL):
        drafts.apply(_changes_to(wanted, touched.changes))
    elif call.kind == PATCH:
        from rulecue.touches import patch

        drafts.apply(_changes_to(wanted, patch.changes(call.target, cwd)))
    elif call.content is not None:
        drafts.apply([PlannedChange(PUT, file, call.content) for file in wanted])
    elif call.edits:
        for file in wanted:
            drafts.edit(file, call.edits)
    else:
        drafts.apply([PlannedChange(ALTER, file) for file in wanted])
    return [_write(file, drafts) for file in wanted]


def _cell_write(file: str, notebook: str | None, cell: CellEdit) -> Write:
    """Describe the edit of a notebook by its cell's text, since the host's layout of the JSON is not known."""
    try:
        cells = json.loads(notebook or "")["cells"]
        # A cell that has no id is named by its position.
        by_id = {stored.get("id", f"cell-{number}"): stored for number, stored in enumerate(cells)}
        removed = "".join(by_id[cell.replaces]["source"])
    except (ValueError, LookupError, TypeError, AttributeError):
        removed = ""
    return Write(file, before=notebook, after=None, added=cell.source, removed=removed, is_known=True)


def _changes_to(files: list[str], changes: Sequence[PlannedChange]) -> list[PlannedChange]:
    """Return the changes to these files, and to the files that they are copied from."""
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
    )


def _readable(text: str) -> str:
    """Return a text without its unknown lines, and with UNKNOWN_PART for anything unknown inside a line."""
    lines = text.replace(UNKNOWN_WORD, UNKNOWN).split("\n")
    return "\n".join(line.replace(UNKNOWN, UNKNOWN_PART) for line in lines if line != UNKNOWN)
