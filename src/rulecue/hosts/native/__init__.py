"""Describes which rules a host loads by itself, so that rulecue does not send them again.

In doubt every answer here is no: a wrong yes loses a rule, while a wrong no only repeats it.
"""

import os
from functools import lru_cache

from rulecue.core.events import Event
from rulecue.core.records import Record
from rulecue.rules.globs import MATCH_ALL
from rulecue.rules.matches import Hit
from rulecue.rules.model import Rule

# A file with one of these names governs the folder that it is in.
INSTRUCTION_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


class CutFile(Record):
    """An instruction file that a host loads only the start of, or drops, because of its limit on such files."""

    file: str
    # The text that the host does load.
    kept: str
    # The host's limit, in bytes.
    limit: int

    @property
    def whole_lines(self) -> int:
        """Return how many of the file's lines the host has to their end."""
        return self.kept.count("\n")


class NativeRules:
    """What a host loads. Each host overrides the methods that apply to it."""

    def files_in_context(self, event: Event) -> list[str]:
        """Return the real paths of the files that are sure to be in this agent's context, whole and unchanged."""
        always_on = [file for file in self._rule_files(event) if self._is_always_on(file, event)]
        return self._real([*self._instruction_files(event), *always_on], event)

    def cut_files(self, event: Event) -> list[CutFile]:
        """Return the instruction files that the host does not load to their end."""
        return []

    def always_in_context(self, hit: Hit, event: Event) -> bool:
        """Return whether the host puts this rule in every request, so that it never needs sending."""
        rule = hit.rule
        if not self._may_start_with(hit, event):
            return False
        found = [rule.file] if self._is_always_on(rule.file, event) else self._instruction_files(event)
        loaded = self._real(found, event)
        return all(os.path.realpath(file) in loaded for file in (rule.target or rule.file, *rule.included))

    def loads_after_call(self, hit: Hit, event: Event, resets: int) -> bool:
        """Return whether the host is known to load this rule for this call."""
        return False

    def may_append(self, hit: Hit) -> bool:
        """Return whether the host may have added this rule to the call's output, where it can be looked for."""
        return False

    def is_own(self, rule: Rule) -> bool:
        """Return whether this copy of a rule is in a format that the host itself reads."""
        return False

    def only_reads(self, event: Event) -> bool:
        """Return whether the event is from a custom agent whose definition gives it no way to write."""
        return False

    def _may_start_with(self, hit: Hit, event: Event) -> bool:
        """Return False for a rule that the host cannot have started with, which saves searching for its files."""
        rule = hit.rule
        is_everywhere = rule.always or (hit.rank == MATCH_ALL and self.is_own(rule))
        return is_everywhere and is_inside(self._start_folder(event), rule.root + rule.prefix)

    def _start_folder(self, event: Event) -> str:
        return start_folder(event)

    def _instruction_files(self, event: Event) -> list[str]:
        """Return the files that the host looks for by name. They need not exist."""
        return []

    def _rule_files(self, event: Event) -> list[str]:
        """Return the files among which the host finds its always-on rules."""
        return []

    def _is_always_on(self, file: str, event: Event) -> bool:
        return False

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        """Return those of the files that this agent has, and the files that they import."""
        return found

    def _real(self, found: list[str], event: Event) -> list[str]:
        existing = [file for file in found if os.path.isfile(file)]
        return list(dict.fromkeys(map(os.path.realpath, self._loaded(existing, event)))) if existing else []


@lru_cache(maxsize=1)
def start_folder(event: Event) -> str:
    """Return the real path of the folder in which the host was started."""
    return os.path.realpath(event.started_in[0])


def is_inside(path: str, folder: str) -> bool:
    """Return whether the path is this folder or lies below it."""
    return os.path.join(os.path.normpath(path), "").startswith(os.path.join(os.path.normpath(folder), ""))


def is_in_reach(hit: Hit, folder: str) -> bool:
    """Return whether the touched file is under this folder of the rule's checkout, and not behind a link."""
    root = hit.rule.root
    return is_inside(folder, root) and is_inside(hit.file, folder) and os.path.normpath(root + hit.path) == hit.file
