"""Reports `missing-command` and `missing-name`: a rule names a make target, a script or an identifier that is gone.

It is reported only if the project had it in the commit in which the line was written.
"""

import codecs
import contextlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename

from rulecue.commands.check.line_history import LineHistory
from rulecue.commands.check.mentions import Form, Mention, RuleText
from rulecue.commands.check.missing_paths import REPLACE_IT
from rulecue.commands.check.repo import Repo
from rulecue.core import text
from rulecue.core.problems import WARNING, Problem
from rulecue.rules import formats

_MAX_FILE_BYTES = 16 << 20
# A changelog or a plan goes on naming what the code has lost.
_PROSE = (*formats.MARKDOWN, ".mdx", ".rst", *formats.INSTRUCTION_FILES)
_MAKEFILE = re.compile(r"(?i)(?:gnu)?makefile(?:\..*)?|.*\.(?:mk|make)")
_TARGETS = re.compile(r"^[ ]*([^\s#:=][^#:=\n]*):(?!:*=)", re.MULTILINE)
# The ways in which most languages declare a name, which takes the place of NAME.
_DECLARATION = rb"""(?mx)
    # After keywords or types, unless the statement is one that uses a name.
    ^[ \t]*+ (?!(?:import|from|use|using|return|await|yield|if|elif|while|for|with|assert|raise|throw|new)\b)
        (?: (?:[\w<>\[\],?*&]++|\w*\([^()\n]*\)) [ \t]++ ){1,8} [*&$]? NAME (?![\w.])
    # At the start of a line, before a value, a type or a body.
    | ^[ \t]*+ (?:self\.|this\.|[$@.])? NAME (?: [ \t]*(?:\??:(?!:)|=|\{|\(.*\{\r?$) | [ \t]+[\w*\[] )
    # As a whole string, as keys and environment variables are.
    | ["']NAME["']
"""
_SPACE_FOR_NON_WORD = bytes(byte if re.match(rb"\w", bytes([byte])) else ord(" ") for byte in range(256))

_Name = tuple[Form, str]


@dataclass(frozen=True)
class _Use:
    text: RuleText
    mention: Mention

    @property
    def name(self) -> _Name:
        return self.mention.form, self.mention.name


def find(texts: list[RuleText], repo: Repo, history: LineHistory) -> Iterator[Problem]:
    """Yield a problem for each name in these texts that the project had when its line was written, and has lost."""
    uses = [_Use(each, mention) for each in texts for mention in each.mentions if not mention.is_path]
    absent = _absent_today({use.name for use in uses}, repo)
    by_commit = defaultdict(list)
    for use in uses:
        if use.name in absent and (commit := history.first_commit(use.mention.written, use.mention.line_text)):
            by_commit[commit].append(use)

    search = _Search(absent)
    names_in: dict[str, set[_Name]] = {}
    for commit, uses_then in by_commit.items():
        # What the project has lost can only have been in a file that has changed since.
        paths = {blob: path for blob, path in repo.changed_since(commit).items() if not path.endswith(_PROSE)}
        for blob, data in repo.blobs([blob for blob in paths if blob not in names_in]):
            names_in[blob] = {name for name in search.in_file(paths[blob], data) if _is_declared(name, data)}
        declared_in = {name: path for blob, path in reversed(paths.items()) for name in names_in.get(blob, ())}
        yield from (_problem(use, declared_in[use.name], commit) for use in uses_then if use.name in declared_in)


def _absent_today(names: set[_Name], repo: Repo) -> set[_Name]:
    search = _Search(names)
    # A module's name may be in no file's text.
    absent = names - search.in_file("", os.fsencode(" ".join(repo.tree.files)))
    for path in repo.tree.files:
        if absent and not path.endswith(_PROSE):
            with contextlib.suppress(text.Unreadable):
                absent -= search.in_file(path, text.read_bytes(os.path.join(repo.root, path), _MAX_FILE_BYTES))
    return absent


class _Search:
    """Looks for some names in the project's files."""

    def __init__(self, names: set[_Name]) -> None:
        self._names = names
        self._identifiers = {name.encode() for form, name in names if form == Form.IDENTIFIER}

    def in_file(self, path: str, data: bytes) -> set[_Name]:
        """Return those of the names that a file has."""
        if b"\0" in data:
            return set()
        words = self._identifiers.intersection(data.translate(_SPACE_FOR_NON_WORD).split())
        found = {(Form.IDENTIFIER, word.decode()) for word in words}
        if _MAKEFILE.fullmatch(basename(path)):
            found |= self._matching(Form.TARGET, _targets(data))
        elif basename(path) in ("package.json", "composer.json"):
            found |= self._matching(Form.SCRIPT, _scripts(data))
        return found

    def _matching(self, form: Form, patterns: list[str]) -> set[_Name]:
        names = (name for its_form, name in self._names if its_form == form)
        return {(form, name) for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)}


def _is_declared(name: _Name, data: bytes) -> bool:
    """Return whether a file that has a name declares it. A rule may well forbid a library's name that the code used."""
    form, word = name
    declaration = _DECLARATION.replace(b"NAME", word.encode())
    return form != Form.IDENTIFIER or bool(re.search(declaration, data.removeprefix(codecs.BOM_UTF8)))


def _targets(makefile: bytes) -> list[str]:
    """Return a makefile's targets, with `*` in place of the `%` of a pattern rule. One that takes all is left out."""
    rules = _TARGETS.findall(makefile.decode("utf-8-sig", errors="replace"))
    return [target.replace("%", "*") for targets in rules for target in targets.split() if target != "%"]


def _scripts(manifest: bytes) -> list[str]:
    try:
        return list(json.loads(manifest)["scripts"].keys())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _problem(use: _Use, declared_in: str, commit: str) -> Problem:
    form, name = use.name
    code = "missing-name" if form == Form.IDENTIFIER else "missing-command"
    message = f"the {form.value} `{name}` does not exist"
    fix = f"{declared_in} had it when this line was written, in commit {commit[:9]}, so {REPLACE_IT}"
    return Problem(WARNING, code, use.text.rule.path, use.text.line_of(use.mention), message, fix)
