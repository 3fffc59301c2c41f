"""Reads a project's specs, and works out the edit for each or the reason to leave it alone."""

import difflib
import os
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from posixpath import basename, dirname, join

from rulecue.commands.scope import editing, proposals
from rulecue.commands.scope.proposals import Proposal
from rulecue.commands.scope.source import SourceTree, declared_packages
from rulecue.commands.shared import inventory
from rulecue.commands.shared.paths import is_within, shown
from rulecue.commands.shared.terminal import Json
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import git, text
from rulecue.core.settings import CONFIG_PATH
from rulecue.rules import formats, globs
from rulecue.rules.model import TEXT, Rule
from rulecue.rules.parse import glob_compiler, reader

LEFT_TO_SEARCH = ", so it is left to `search`"
_INSTRUCTION_NAMES = {name for format in formats.FORMATS.values() for name in format.instruction_files}


@dataclass(frozen=True)
class SpecEdit:
    """The edit that gives one spec its `paths`."""

    rule: Rule
    # The files that the proposed patterns match.
    governed: list[str]
    # The spec's file with those patterns.
    content: bytes
    # The entry for it under `proposals` in the report.
    report: Json


@dataclass
class Survey:
    """The edits for a project's specs, and the reasons for leaving the others alone."""

    edits: list[SpecEdit] = field(default_factory=list)
    # The entries under these two keys in the report.
    layers: list[Json] = field(default_factory=list)
    left_alone: list[Json] = field(default_factory=list)

    def leave_alone(self, rule: Rule, reason: str) -> None:
        """Record why a spec gets no edit."""
        self.left_alone.append({"path": rule.path, "reason": reason, "searched": rule.is_searched})


def take(workspace: Workspace) -> Survey:
    """Survey the specs of the project and of each sub-project. Nothing is written."""
    all_specs = inventory.trellis_specs(workspace)
    survey = Survey()
    # Several names may be links to one file, which must be changed once at most, and never if a host loads it.
    instructions = [path for path in workspace.files if basename(path) in _INSTRUCTION_NAMES]
    first_names = {os.path.realpath(workspace.absolute(path)): path for path in instructions}
    wanted = set()
    for rule in all_specs:
        if rule.is_active:
            continue
        first_name = first_names.setdefault(os.path.realpath(rule.file), rule.path)
        if reason := _wrong_kind(rule) or _wrong_link(rule, first_name, workspace.root) or _wrong_text(rule):
            survey.leave_alone(rule, reason)
        else:
            wanted.add(rule)
    for prefix in sorted({rule.prefix for rule in wanted}):
        own_specs = [rule for rule in all_specs if rule.prefix == prefix]
        _ProjectSurvey(workspace, prefix, survey).add_layers(own_specs, wanted)
    survey.left_alone.sort(key=lambda entry: entry["path"])
    return survey


def _wrong_kind(rule: Rule) -> str | None:
    if not rule.file_hash:
        return "it cannot be read; `rulecue check` says why"
    if inventory.is_index(rule):
        return "an index only lists other specs"
    if inventory.is_guide(rule):
        return "a guide is about how to work, not about files"
    return None


def _wrong_link(rule: Rule, first_name: str, root: str) -> str | None:
    if rule.link == TEXT:
        return "git checked it out as the name of another file; give that one `paths`"
    if not Path(rule.file).resolve().is_relative_to(root):
        return "it is a link to a file outside the project"
    if basename(first_name) in _INSTRUCTION_NAMES:
        return f"it is the same file as {first_name}, which coding agents load themselves"
    if first_name != rule.path:
        return f"it is the same file as {first_name}"
    return None


def _wrong_text(rule: Rule) -> str | None:
    document = reader.read_document(rule)
    if any(problem.code in ("frontmatter", "pattern", "unknown-key") for problem in rule.problems):
        return "its frontmatter has a mistake; `rulecue check` says which"
    if inventory.is_opted_out(document):
        return "`paths: []` says that it governs nothing"
    if rule.oversized:
        return "it is over 2 MiB; split it"
    if not rule.size and not rule.description:
        return "it is empty"
    if reader.is_unfilled_template(document.body):
        return "it is still a template, and would tell the agent nothing"
    return None


class _ProjectSurvey:
    """Adds to a survey the layers of one folder that has a `.trellis` of its own. Patterns start at that folder."""

    def __init__(self, workspace: Workspace, prefix: str, survey: Survey) -> None:
        self._prefix = prefix
        self._folder = Path(workspace.absolute(prefix))
        self._survey = survey
        self._packages: dict[str, str] = {}
        try:
            self._packages = declared_packages(workspace.absolute(prefix))
        except text.Unreadable as error:
            cause, fix = error.args
            warning = f"{prefix}{CONFIG_PATH}: {cause}, so packages are found by name; {fix}"
            print(f"rulecue scope: {text.one_line(warning)}", file=sys.stderr)
        self._files = [path.removeprefix(prefix) for path in workspace.files if path.startswith(prefix)]
        for package in self._packages.values():
            # A package may be a repository of its own, which the project's git knows nothing of.
            checkout = workspace.absolute(prefix + package)
            is_checkout = not package.startswith("..") and os.path.exists(os.path.join(checkout, ".git"))
            if is_checkout and not any(is_within(path, package) for path in self._files):
                self._files += [join(package, path) for path in git.files(checkout)]
        self._whole_tree = SourceTree(self._folder, self._files, "")

    def add_layers(self, all_specs: list[Rule], wanted: set[Rule]) -> None:
        """Propose for the wanted specs. All written specs are evidence, so a second run finds the same source."""
        texts: dict[str, dict[Rule, str]] = defaultdict(dict)
        for rule in all_specs:
            body = reader.read_document(rule).body if rule.file_hash else ""
            if not reader.is_unfilled_template(body):
                texts[proposals.layer_of(rule.path.removeprefix(self._prefix + inventory.SPECS))][rule] = body
        for layer, members in sorted(texts.items()):
            if wanted.intersection(members):
                sides = [texts.get(join(dirname(layer), side), {}) for side in (proposals.FRONTEND, proposals.BACKEND)]
                has_both_sides = not any(all(map(inventory.is_index, side)) for side in sides)
                self._add_layer(layer, members, wanted, has_both_sides=has_both_sides)

    def _add_layer(self, layer: str, texts: dict[Rule, str], wanted: set[Rule], *, has_both_sides: bool) -> None:
        tree = self._tree_of(layer)
        folders, evidence = proposals.find_source(layer, list(texts.values()), tree, has_both_sides=has_both_sides)
        path = (self._prefix + inventory.SPECS + layer).rstrip("/")
        # For each governed file, the total length of the layer's specs that would govern it.
        chars: Counter[str] = Counter()
        edits = []
        for rule, body in texts.items():
            if rule not in wanted:
                continue
            if edit := self._edit(rule, proposals.propose(PurePosixPath(rule.path).stem, body, folders, tree), path):
                edits.append(edit)
                chars.update(dict.fromkeys(edit.governed, rule.size))
        if edits:
            report = {
                "path": path,
                "roots": [shown((self._prefix + root).rstrip("/")) for root in proposals.roots_of(folders, tree)],
                "languages": sorted({folder.language.name for folder in folders}),
                "evidence": evidence,
                "files": len(chars),
                "chars": max(chars.values(), default=0),
            }
            self._survey.layers.append(report)
            self._survey.edits += edits

    def _tree_of(self, layer: str) -> SourceTree:
        """Return the source of the package that a layer belongs to, which is none if that package cannot be found."""
        package = basename(dirname(layer))
        if (root := self._packages.get(package or layer)) is not None:
            return SourceTree(self._folder, self._files, root)
        if not package:
            return self._whole_tree
        places = {path for folder in self._whole_tree.folders for path in (folder.path, folder.package)}
        namesakes = {path for path in places if basename(path) == package}
        if len(namesakes) == 1:
            return SourceTree(self._folder, self._files, namesakes.pop())
        return SourceTree(self._folder, [], "")

    def _edit(self, rule: Rule, proposal: Proposal, layer_path: str) -> SpecEdit | None:
        """Return the edit that gives a spec the proposed patterns, or note why there is none."""
        if not proposal.patterns:
            self._survey.leave_alone(rule, proposal.reason + LEFT_TO_SEARCH)
            return None
        before = Path(rule.file).read_bytes()
        after = editing.with_paths(before, proposal.patterns)
        if after is None:
            self._survey.leave_alone(rule, f"its frontmatter is unusual; add by hand: {', '.join(proposal.patterns)}")
            return None
        patterns = [glob_compiler.compile_pattern(pattern, 1, formats.ANCHORED) for pattern in proposal.patterns]
        governed = [path for path in self._files if globs.best_match(patterns, globs.fold(path).split("/"))]
        old_lines, new_lines = text.decode(before).split("\n"), text.decode(after).split("\n")
        report = {
            "path": rule.path,
            "layer": layer_path,
            "paths": proposal.patterns,
            "evidence": proposal.reason,
            "files": len(governed),
            "chars": rule.size,
            # Templates are left alone. The key stays for the programs that read it.
            "unfilled": False,
            "diff": "\n".join(difflib.unified_diff(old_lines, new_lines, rule.path, rule.path, lineterm="", n=1)),
        }
        return SpecEdit(rule, [self._prefix + path for path in governed], after, report)
