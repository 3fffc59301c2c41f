"""Counts a project's rules, and says which of them reach no agent and why.

A rule and its copies in other formats count as one rule.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from rulecue.commands.shared.terminal import Json, say, say_heading, say_some
from rulecue.commands.shared.workspace import Workspace
from rulecue.core.problems import NOTE
from rulecue.core.text import count
from rulecue.rules import left_out
from rulecue.rules.formats import DOCUMENT
from rulecue.rules.model import Pattern, Rule
from rulecue.rules.parse import reader
from rulecue.rules.parse.frontmatter import Document
from rulecue.rules.parse.scope import NO_PATTERNS

SPECS = ".trellis/spec/"
_SEARCH_IT = f"add `{SPECS}` to `search`, as `rulecue init` does, or give it `paths`, which `rulecue scope` can propose"


@dataclass(frozen=True)
class RuleCount:
    """The numbers of a project's rule files, by what becomes of them."""

    # Every file that was read as a rule, whether or not it is delivered.
    rule_files: int
    # The rules that rulecue delivers, and their further copies.
    rules: int
    copies: int
    # The documents without `paths` that are searched.
    searched: int

    def __str__(self) -> str:
        parts = [f"{count(self.rules, 'rule')} to deliver"]
        if self.copies:
            parts.append("1 copy" if self.copies == 1 else f"{self.copies:,} copies")
        if self.searched:
            parts.append(f"{self.searched:,} searched")
        if others := self.rule_files - self.rules - self.copies - self.searched:
            parts.append(f"{others:,} not delivered")
        if len(parts) == 1:
            return parts[0]
        return f"{count(self.rule_files, 'rule file')} ({', '.join(parts)})"


def repeated_links(workspace: Workspace) -> dict[str, str]:
    """Map each link to an instruction file, such as a CLAUDE.md that leads to AGENTS.md, to the path that counts."""
    first: dict[tuple[str, str], str] = {}
    links = {}
    for rule in sorted(workspace.rules, key=lambda rule: bool(rule.link)):
        if rule.always or rule.by_folder:
            counted = first.setdefault((rule.prefix, rule.target or rule.file), rule.path)
            if counted != rule.path:
                links[rule.path] = counted
    return links


def delivered_rules(workspace: Workspace) -> list[Sequence[Rule]]:
    """Return the files of each rule that is delivered, the fullest first."""
    links = repeated_links(workspace)
    found = (workspace.library.copies(rule) for rule in workspace.rules if rule.is_active and rule.path not in links)
    return list({copies[0].file: copies for copies in found}.values())


def count_rules(workspace: Workspace) -> RuleCount:
    """Count the rules in the way that every command reports them."""
    rules = delivered_rules(workspace)
    links = repeated_links(workspace)
    copies = sum(copy.path not in links for files in rules for copy in files[1:])
    searched = sum(rule.is_searched for rule in workspace.rules if rule.path not in links)
    return RuleCount(len(workspace.rules) - len(links), len(rules), copies, searched)


def trellis_specs(workspace: Workspace) -> list[Rule]:
    """Return the rules in the `.trellis/spec/` folders of the project and its sub-projects."""
    return [rule for rule in workspace.rules if rule.format == "trellis" and rule.path.startswith(rule.prefix + SPECS)]


def is_index(rule: Rule) -> bool:
    """Return whether a spec is named like one that only lists the others."""
    return rule.path.rpartition("/")[2].lower().partition(".")[0] in ("index", "readme")


def is_guide(rule: Rule) -> bool:
    """Return whether a spec is among Trellis's guides, which are about how to work and not about files."""
    return "guides" in rule.path.partition(SPECS)[2].split("/")


def is_opted_out(document: Document) -> bool:
    """Return whether a spec has `paths: []`. A bare `paths:` has only not been filled in yet."""
    return any(field.prose().startswith("[") for field in document.named("paths"))


def undelivered_specs(workspace: Workspace) -> list[Rule]:
    """Return the specs that no agent gets because they have no `paths` and are not searched.

    Indexes, guides, unfilled templates and specs with `paths: []` are not meant to be delivered, so they are left out.
    """
    found = []
    for rule in trellis_specs(workspace):
        if rule.unscoped != NO_PATTERNS or rule.is_active or rule.is_searched or is_index(rule) or is_guide(rule):
            continue
        document = reader.read_document(rule)
        if rule.size and not is_opted_out(document) and not reader.is_unfilled_template(document.body):
            found.append(rule)
    return found


@dataclass(frozen=True)
class Undelivered:
    """A file or a folder whose rules reach no agent, with the reason and the fix."""

    path: str
    reason: str
    # Empty where nothing needs doing.
    fix: str
    # None for a file or a folder that is not read as a rule at all.
    rule: Rule | None

    def as_json(self) -> Json:
        """Return the entry as `--json` prints it."""
        is_always_on = bool(self.rule and self.rule.always)
        return {"path": self.path, "reason": self.reason, "fix": self.fix or None, "always_on": is_always_on}


def undelivered(workspace: Workspace) -> list[Undelivered]:
    """Return, by path, whatever is or looks like a rule and is neither delivered nor searched."""
    delivered = {rule.content_id: rule.path for rule in workspace.rules if rule.is_active or rule.is_searched}
    found = {}
    for entry in left_out.find(workspace.library, workspace.files):
        found[entry.path] = Undelivered(entry.path, entry.reason, entry.fix, None)
    for rule in workspace.rules:
        if not (rule.is_active or rule.is_searched):
            reason, fix = _reason_and_fix(rule, delivered)
            found[rule.path] = Undelivered(rule.path, reason, fix, rule)
    return [found[path] for path in sorted(found)]


def _reason_and_fix(rule: Rule, delivered: dict[str, str]) -> tuple[str, str]:
    """Explain a rule that is not delivered. `delivered` maps the content ids of those that are to their paths."""
    for problem in rule.problems:
        if problem.level != NOTE:
            return problem.message, problem.fix
    if rule.size and rule.content_id in delivered:
        return f"{rule.unscoped}, but its text is delivered as {delivered[rule.content_id]}", ""
    is_spec = rule.format == "trellis" and rule.unscoped == NO_PATTERNS
    if not rule.file_hash or not (is_spec or rule.format == DOCUMENT.name):
        return rule.unscoped, rule.fix
    document = reader.read_document(rule)
    if is_opted_out(document) and is_spec:
        return "it has `paths: []`, so it governs no file and is not searched", ""
    if not rule.size or reader.is_unfilled_template(document.body):
        return "it has not been filled in", "write it or remove the file"
    if is_spec:
        return "it has no `paths` and is not searched", _SEARCH_IT
    return rule.unscoped, rule.fix


def by_cause(entries: list[Json]) -> dict[tuple[str, str | None], list[Json]]:
    """Group a report's entries by their `reason` and `fix`, so that twenty specs need one sentence."""
    groups: dict[tuple[str, str | None], list[Json]] = {}
    for entry in entries:
        groups.setdefault((entry["reason"], entry["fix"]), []).append(entry)
    return groups


def as_written(rule: Rule, pattern: Pattern) -> str:
    """Return a pattern as its author wrote it. The one that we make up for a whole folder is shown from the root."""
    return f"{rule.prefix}**" if rule.by_folder and pattern is rule.patterns[-1] else pattern.written


def unused_rules(workspace: Workspace, used: Set[str]) -> tuple[list[str], list[str]]:
    """Return two lists of the rules with no copy in `used`: those that match a file, and those that match none."""
    unused = [copies for copies in delivered_rules(workspace) if used.isdisjoint(rule.path for rule in copies)]
    usable = {copies[0].path for copies in unused if any(map(workspace.tree.has_use_for, copies))}
    return sorted(usable), sorted({copies[0].path for copies in unused} - usable)


def say_unused(usable: list[str], verdict: str, match_nothing: list[str]) -> None:
    """Print the two lists of `unused_rules`. `verdict` ends the first heading, as "never fired" does."""
    if usable:
        say_heading(f"{count(len(usable), 'rule')} {verdict}")
        say_some(usable)
    if match_nothing:
        say_heading(f"{count(len(match_nothing), 'rule')} with no matching file in the project")
        say_some(match_nothing)
        say(("  `rulecue check` says how to correct the patterns.", "dim"))
