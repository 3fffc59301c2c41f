"""Decides which sections of a root file move, and whether each becomes a rule with `paths` or is searched.

A section that stays only costs characters, while one that moves may be missed. So in doubt it stays.
"""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename, splitext

from rulecue.commands.scope.source import PATH, SourceTree
from rulecue.commands.shared import paths
from rulecue.commands.shared.workspace import Workspace
from rulecue.commands.split import links
from rulecue.commands.split.document import RootDocument, RootSection
from rulecue.hosts.native import INSTRUCTION_NAMES, files
from rulecue.rules.parse import directives
from rulecue.rules.text import headings
from rulecue.rules.text.body import MAY_STATE_RULES, STATES_RULES

# A shorter section costs little more than the line that would replace it.
_SHORTEST_RULE, _SHORTEST_REFERENCE = 300, 1500
# A folder is a section's subject if it has this share of the paths that the section names, of which one or two may
# only be examples. Less is enough for a folder that is named like the heading.
_NAMED_SHARE, _NAMESAKE_SHARE, _FEWEST_PATHS = 0.7, 0.5, 3
# A folder with more of the source than this is the whole project.
_LARGEST_SHARE = 0.8
# A text that has a word such as "must" more often than this is a list of rules, and not a reference.
_CHARS_PER_INSTRUCTION = 500
_INSTRUCTION = re.compile(r"(?i)\b(?:must|never|always|should|do not|don't|avoid|prefer)\b|必须|禁止|严禁|不要|务必")
_SAFETY_HEADING = re.compile(r"(?i)\b(?:security|(?<!type )safety|secrets?|credentials?|danger\w*|destructive)\b|安全")
_SAFETY_RULE = re.compile(
    r"(?i)(?:\b(?:never|do not|don't|must not)\b|禁止|严禁|不要)[^.。;；\n]{0,60}"
    r"(?:\b(?:secrets?|credentials?|passwords?|api keys?|prod(?:uction)?|push|commit|rm -rf)\b|\.env\b|密钥|密码|生产)"
)
# These are about how to work, or about all code. The paths in them are where tools and helpers live.
_GENERAL_HEADING = re.compile(
    r"(?i)\b(?:overview|commands|setup|environment|build|testing|workflow|git|commits?|prs?|pull requests?|reviews?"
    r"|releases?|style|naming|error handling|logging|(?:project|repository|directory) (?:structure|layout))\b"
    r"|概览|概述|命令|发布|规范"
)
_REFERENCE_HEADING = re.compile(
    r"(?i)\b(?:reference|glossary|appendix|architecture|internals|history)\b|参考|附录|架构"
)
_IDENTIFIER = re.compile(r"`([A-Za-z_]\w*(?:[a-z][A-Z]|[_./])[\w./]+)")


@dataclass(frozen=True)
class Move:
    """A section that leaves the root file. Without patterns, it is searched."""

    section: RootSection
    patterns: list[str]


class Chooser:
    """Judges the sections of one root file."""

    def __init__(self, workspace: Workspace, document: RootDocument, file: str) -> None:
        self._document, self._folder, self._tree = document, os.path.dirname(file), workspace.tree
        # Documents, and the settings of coding agents, are what a section refers to and not what it governs.
        subjects = [path for path in workspace.files if not re.match(r".*\.mdc?$|\.(?!github/)", path)]
        self._by_name = paths.by_name([*subjects, *paths.folders_of(subjects)])
        folders = SourceTree(Path(workspace.root), workspace.files, "").folders
        source = [path for folder in folders if not folder.is_tests_or_scripts for path in folder.files]
        self._source = source or subjects
        # Why each section that was judged stays, if it does so as a whole.
        self.reasons: dict[RootSection, str] = {}

    def moves(self) -> list[Move]:
        """Return the sections that move, in order. None is inside another."""
        outermost = [section for section in self._document.sections if not section.parent]
        return self._moves_among(outermost, inherited=[], is_general=False)

    def _moves_among(self, sections: list[RootSection], inherited: list[str], is_general: bool) -> list[Move]:
        """Judge the subsections of a section that has these patterns, or that is general."""
        return [move for section in sections for move in self._moves_in(section, inherited, is_general)]

    def _moves_in(self, section: RootSection, inherited: list[str], is_general: bool) -> list[Move]:
        """Move a section whole if it is about one place, or else its subsections, or else whole as a reference."""
        if self._document.is_title(section):
            return self._moves_among(section.children, inherited=[], is_general=False)
        if reason := self._why_all_stays(section):
            self.reasons[section] = reason
            return []
        reason = self._why_not_whole(section)
        patterns = self._stated_patterns(section) or inherited
        if not patterns:
            is_general = is_general or bool(_GENERAL_HEADING.search(section.title))
            if is_general or headings.kind_of(section.title) == STATES_RULES:
                reason = reason or "it is general"
            else:
                patterns = self._evident_patterns(section)
        if patterns and not reason:
            return [Move(section, patterns)]
        if inner := self._moves_among(section.children, patterns, is_general):
            return inner
        if not reason and self._is_reference(section):
            return [Move(section, [])]
        self.reasons[section] = reason or "it is neither about one part of the tree nor a long reference"
        return []

    def _why_all_stays(self, section: RootSection) -> str:
        """Return why neither a section nor any of its subsections may move, or ""."""
        if section.start in self._document.generated:
            return "it is generated"
        if _SAFETY_HEADING.search(section.title):
            return "it is about safety"
        return "it is marked `first`" if self._document.mark(section).first else ""

    def _why_not_whole(self, section: RootSection) -> str:
        """Return why a section may not move in one piece, or ""."""
        document, lines = self._document, range(section.start, section.end)
        text = document.text(section)
        if document.pointers.intersection(lines):
            return "it says where other sections went"
        if document.generated.intersection(lines):
            return "part of it is generated"
        if reason := next(filter(None, map(self._why_all_stays, section.with_subsections())), ""):
            return f"part of {reason}"
        imported = links.imports(text, self._folder)
        if any(os.path.basename(file) in INSTRUCTION_NAMES for file in imported):
            return "it imports another instruction file"
        if any(_SAFETY_RULE.search(content or "") for content in (text, *map(files.read, imported))):
            return "it has a safety rule"
        if directives.read(text, 1, "").directives.checks:
            return "it has a check, which would apply to other files if it moved"
        if re.search(r"\[\^\w+\]", links.without_code(document.prose(section))):
            return "it has a footnote"
        return "it is short" if len(links.without_targets(text)) < _SHORTEST_RULE else ""

    def _stated_patterns(self, section: RootSection) -> list[str]:
        """Return the patterns that the author gave a section, by a `paths` directive or by paths in its heading."""
        if marked := self._document.mark(section).paths:
            # In a directive a name without a slash is found at any depth, which not every format agrees with.
            return [re.sub(r"^(!?)([^/]+)$", r"\1**/\2", pattern.written) for pattern in marked]
        named = self._named(section.title)
        # The heading of "Authentication (`src/auth.py`)" says where the code is. "Using `src/log.py`" is for its users.
        if re.match(r"(?i)\W*(?:us(?:e|ing)|call(?:ing)?|run(?:ning)?)\b", section.title):
            return []
        return self._patterns(named) if all(map(self._is_narrow, named)) else []

    def _evident_patterns(self, section: RootSection) -> list[str]:
        """Return patterns for the folder that most of a section's paths are in, and for the other files it names."""
        # What an earlier split left of a section is no evidence of its subject.
        was_split = self._document.pointers.intersection(range(section.start, section.end))
        if was_split or any(map(self._stated_patterns, section.children)):
            return []
        # A path in a command is something to run.
        prose = re.sub(r"`[^`\n]*`", lambda span: "" if " " in span[0] else span[0], self._document.prose(section))
        named = self._named(prose)
        counts = Counter(folder for path in named for folder in (path, *paths.ancestors(path)))
        subject = _singular_words(section.title)
        folders = [folder for folder in counts if folder in self._tree.folders and self._is_narrow(folder)]
        fitting = [folder for folder in folders if counts[folder] >= _NAMED_SHARE * len(named)]
        named_often = [folder for folder in folders if counts[folder] >= _NAMESAKE_SHARE * len(named)]
        namesakes = [folder for folder in named_often if subject & _singular_words(basename(folder))]
        if namesakes:
            folder = min(namesakes, key=lambda path: (len(_singular_words(basename(path)) - subject), len(path)))
        elif fitting and len(named) >= _FEWEST_PATHS and headings.kind_of(section.title) != MAY_STATE_RULES:
            folder = max(fitting, key=len)
        else:
            return []
        return self._patterns([folder, *filter(self._is_narrow, named)])

    def _is_reference(self, section: RootSection) -> bool:
        """Return whether a section is a long description, with names by which a change can find it."""
        text = links.without_targets(self._document.text(section))
        if len(text) < _SHORTEST_REFERENCE or len(_INSTRUCTION.findall(text)) * _CHARS_PER_INSTRUCTION > len(text):
            return False
        if any(headings.kind_of(part.title) in (STATES_RULES, MAY_STATE_RULES) for part in section.with_subsections()):
            return False
        return bool(_REFERENCE_HEADING.search(section.title)) or len(set(_IDENTIFIER.findall(text))) >= _FEWEST_PATHS

    def _named(self, text: str) -> list[str]:
        """Return the files and folders that a text names without doubt, even from another folder or before a move."""
        named = []
        for token in PATH.findall(text):
            names = token.removeprefix("./").rstrip(".)]").strip("/").split("/")
            if "/" not in token and not splitext(names[0])[1]:
                continue
            namesakes = self._by_name.get(names[-1], [])
            found = [path for path in namesakes if path == "/".join(names)]
            found = found or [path for path in namesakes if path.endswith("/".join(["", *names[-2:]]))]
            found = [path for path in found or namesakes if _has_in_order(path.split("/"), names)]
            if len(found) == 1:
                named += found
        return list(dict.fromkeys(named))

    def _is_narrow(self, path: str) -> bool:
        """Return whether a path is a file, or a folder that is clearly less than the whole project."""
        return sum(paths.is_within(file, path) for file in self._source) <= _LARGEST_SHARE * len(self._source)

    def _patterns(self, named: list[str]) -> list[str]:
        outermost = [path for path in dict.fromkeys(named) if set(paths.ancestors(path)).isdisjoint(named)]
        return [paths.escaped(path) + ("/**" if path in self._tree.folders else "") for path in outermost]


def _singular_words(name: str) -> set[str]:
    return {word.removesuffix("s") for word in paths.words_of(name)}


def _has_in_order(names: list[str], wanted: list[str]) -> bool:
    remaining = iter(names)
    return all(name in remaining for name in wanted)
