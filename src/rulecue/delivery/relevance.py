"""Finds the pieces of a rule that name a file, or that share rare identifiers with an edit."""

from __future__ import annotations

import fnmatch
import re
from bisect import bisect_right
from functools import lru_cache

from rulecue.rules.identifiers import identifiers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.body import Body

_MAX_CHANGE = 200_000
_MAX_MENTIONS = 2000
_MAX_NAME = 200
# What a mention is worth: of the whole path, of its end, and of the bare name. These are taken to mean the file.
_WHOLE_PATH, _PATH, NAME = 4.0, 3.0, 2.0
# These only may: its folder, a namesake in another folder, and its name's stem.
_FOLDER, _NAMESAKE, _STEM = 0.5, 0.3, 0.1
# A stem or a folder that this many pieces hold is the rule's subject, and points at nothing.
_COMMON = 12


def mentions(body: Body, path: str) -> dict[int, float]:
    """For each piece that mentions the file, the worth of its best mention."""
    text = body.text
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    by_name, by_stem = [], []
    for at in _occurrences(text, stem if len(stem) >= 4 else name):
        if text.startswith(name, at) and not _goes_on(text[at + len(name) : at + len(name) + 2]):
            by_name.append((at, _worth(text[max(0, at - _MAX_NAME) : at], folder)))
        else:
            by_stem.append((at, _STEM))
    if not any(worth >= NAME for _, worth in by_name):
        by_name += [(at, NAME) for at in _indirect_mentions(text, folder, name)]
    by_folder = []
    if "/" in folder:
        for at in _occurrences(text, folder):
            if not re.match(r"/[\w.\[(]", text[at + len(folder) : at + len(folder) + 2], re.ASCII):
                by_folder.append((at, _FOLDER))
    hints = [hint for kind in (by_stem, by_folder) if len(kind) < _COMMON for hint in kind]

    starts = [piece.start for piece in body.layout().pieces] if by_name or hints else []
    worths: dict[int, float] = {}
    for at, worth in by_name + hints:
        number = bisect_right(starts, at) - 1
        worths[number] = max(worth, worths.get(number, 0))
    return worths


def _indirect_mentions(text: str, folder: str, name: str) -> list[int]:
    """Where the file is meant though its name is not spelt out: pay/ledger, pay.ledger, pay/{ledger,book}.py."""
    found = []
    stem = name.rpartition(".")[0]
    for at in _occurrences(text, folder.rpartition("/")[2]) if folder else ():
        end = at + len(folder.rpartition("/")[2])
        written = re.match(r"[./]([\w.*{},-]*[\w*}])(/?)", text[end : end + _MAX_NAME], re.ASCII)
        if not written or written[2] or not (written[1] == stem or _is_pattern_for(written[1], name)):
            continue
        before = text[max(0, at - _MAX_NAME) : end]
        if text[end] == ".":
            before = re.sub(r"\b\.\b", "/", before)
        if _worth(before + "/", folder) >= _PATH:
            found.append(at)
    return found


def _is_pattern_for(written: str, name: str) -> bool:
    """A pattern such as *.py is about the whole folder, and so no reason to hold a write."""
    if braces := re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", written):
        return any(fnmatch.fnmatchcase(name, braces[1] + each + braces[3]) for each in braces[2].split(","))
    return bool(written.partition(".")[0].strip("*")) and fnmatch.fnmatchcase(name, written)


def _occurrences(text: str, word: str) -> list[int]:
    found: list[int] = []
    at = text.find(word)
    while at >= 0 and len(found) < _MAX_MENTIONS:
        # Only ASCII letters join a word: Chinese prose has no spaces around a name.
        around = text[max(at - 1, 0) : at] + text[at + len(word) : at + len(word) + 1]
        if not any(char.isascii() and (char.isalnum() or char in "_-") for char in around):
            found.append(at)
        at = text.find(word, at + len(word))
    return found


def _goes_on(after: str) -> bool:
    """Whether what follows a name makes it another, as in a.tsx or a.ts.map."""
    return bool(re.match(r"\.?\w", after, re.ASCII))


def _worth(before: str, folder: str) -> float:
    if not before.endswith("/"):
        return NAME
    # The folder's own names are looked for first, since they may hold anything: a space, or the @ of a scope.
    own = folder.split("/") if folder else []
    for skipped in range(len(own)):
        ending = "/".join(own[skipped:]) + "/"
        if before.endswith(ending) and not re.search(r"[\w./-]\Z", before.removesuffix(ending)[-1:], re.ASCII):
            return _PATH if skipped else _WHOLE_PATH
    # From the last character that no plain folder name holds, so that <service>/http/ is http/.
    written = re.split(r"[^\w./()\[\]-]|\]\(", before, flags=re.ASCII)[-1].lstrip("([")
    names = [name for name in written.split("/") if name.strip(".")]
    if not names:
        return NAME
    ours, theirs = f"/{folder}", "/" + "/".join(names)
    if folder and theirs.endswith(ours):
        return _WHOLE_PATH
    return _PATH if ours.endswith(theirs) else _NAMESAKE


def shared_identifiers(body: Body, change: str) -> list[list[int]]:
    """For each rare identifier that the edit has too, the pieces that hold it."""
    rare = body.layout().rare_identifiers if change else {}
    if not rare:
        return []
    return [rare[name] for name in sorted(rare.keys() & _identifiers_in(change))]


@lru_cache(maxsize=1)
def _identifiers_in(change: str) -> set[str]:
    """Every rule of an event asks about the same edit."""
    return identifiers(change[:_MAX_CHANGE])
