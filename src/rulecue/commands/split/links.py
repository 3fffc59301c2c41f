"""Finds the links and imports in Markdown, and rewrites their targets when text moves to another file."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from rulecue.rules.parse import markdown

_CODE = r"(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)"
_TARGET = r"(?:[^\s()<>]|\([^\s()]*\))+"
_DEFINITION = re.compile(r" {0,3}\[(?P<label>[^\]^][^\]]*)\]:[ \t]*(?P<target>\S.*)")
# Code spans and comments come first, so that what looks like a link inside them is passed over.
_TOKEN = re.compile(
    rf"""{_CODE}|<!--.*?-->
    |(?<=\]\()(?P<inline><[^>]+>|{_TARGET})
    |^\ {{0,3}}\[[^\]^][^\]]*\]:[ \t]*(?P<defined><[^>]+>|\S+)(?=\s*$|\s+["'(])
    |\b(?:href|src)=["'](?P<attribute>[^"']+)
    |(?<![^\s(*，：（])@(?P<imported>(?:\\\ |[^\s@`<>"|*，。；：、）])*[\w/])
    |(?<![\w\\\]])\[(?P<text>[^\[\]]+)\](?:\[(?P<label>[^\[\]]*)\])?(?![(\[])""",
    re.VERBOSE,
)


def without_code(text: str) -> str:
    """Return a text without its code spans."""
    return re.sub(_CODE, "", text)


def without_targets(text: str) -> str:
    """Return a text without the targets and labels of its links, which are all that `split` may change in it."""
    return re.sub(r"\](?:\([^\n]*?\)|\[[^\[\]]*\]|:[^\n]*)|(?:href|src)=\S+", "]", text)


def imports(text: str, folder: str) -> list[str]:
    """Return the existing files that a text in this folder imports."""
    names = (_imported_name(token["imported"]) for token in _TOKEN.finditer(text) if token["imported"])
    return [file for name in names if os.path.isfile(file := os.path.join(folder, name))]


def _imported_name(written: str) -> str:
    return written.replace("\\ ", " ").partition("#")[0]


def anchors(titles: Iterable[str]) -> list[str]:
    """Return the anchor that GitHub gives each of one file's headings. A repeated one gets a number."""
    seen: Counter[str] = Counter()
    found = []
    for title in titles:
        anchor = re.sub(r"[^\w -]", "", without_targets(title).lower()).replace(" ", "-")
        found.append(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return found


def definitions(lines: list[str]) -> dict[str, tuple[int, str]]:
    """Return the line and the target of each label that a text defines for its links."""
    fenced = markdown.fenced_lines(lines)
    found = {at: _DEFINITION.fullmatch(line) for at, line in enumerate(lines) if at not in fenced}
    return {match["label"].lower(): (at, match["target"].strip()) for at, match in reversed(found.items()) if match}


@dataclass(frozen=True)
class Relinker:
    """Rewrites lines of the file `source` for the file `destination`, which may be the same. Files are absolute."""

    source: str
    destination: str
    # The real root file, and the file and the anchor that each of its anchors has after the split.
    root_file: str
    new_anchors: Mapping[str, tuple[str, str]]
    # The targets of the labels whose definitions end up in another file.
    lost_labels: Mapping[str, str]

    def line(self, line: str) -> str:
        """Return a line of prose with each of its links and imports leading where it did before."""
        return _TOKEN.sub(self._token, line)

    def _token(self, token: re.Match[str]) -> str:
        if token["text"]:
            text = self.line(token["text"])
            if target := self.lost_labels.get((token["label"] or token["text"]).lower()):
                return f"[{text}" + self.line(f"]({target})")
            return token[0].replace(token["text"], text, 1)
        if token["imported"]:
            return "@" + self._import(token["imported"])
        written = token["inline"] or token["defined"] or token["attribute"]
        if not written:
            return token[0]
        target = written.strip("<>")
        return token[0].removesuffix(written) + written.replace(target, self._target(target))

    def _import(self, written: str) -> str:
        is_file = os.path.isfile(os.path.join(os.path.dirname(self.source), _imported_name(written)))
        return self._rebased(written) if is_file and not os.path.isabs(written) else written

    def _target(self, target: str) -> str:
        if re.match(r"[A-Za-z][\w+.-]*:|/", target):
            return target
        path, _, anchor = target.partition("#")
        file = os.path.join(os.path.dirname(self.source), unquote(path)) if path else self.source
        old_anchor = unquote(anchor).lower()
        if os.path.realpath(file) == self.root_file and old_anchor in self.new_anchors:
            new_file, new_anchor = self.new_anchors[old_anchor]
            if new_file == self.destination and not path:
                return target if new_anchor == old_anchor else f"#{new_anchor}"
            if (new_file, new_anchor) != (self.root_file, old_anchor):
                return f"{quote(self._from_destination(new_file))}#{new_anchor}"
        if not path and self.source != self.destination:
            return quote(self._from_destination(self.source)) + target
        return self._rebased(target)

    def _rebased(self, target: str) -> str:
        """Return a relative target with the way back to its old folder in front. The rest stays as it was spelt."""
        way_back = self._from_destination(os.path.dirname(self.source))
        return target if way_back == "." else f"{quote(way_back)}/{target.removeprefix('./')}"

    def _from_destination(self, file: str) -> str:
        return os.path.relpath(file, os.path.dirname(self.destination)).replace(os.sep, "/")
