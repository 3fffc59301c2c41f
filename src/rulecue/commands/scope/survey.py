"""Reads a project's specs, and works out the edit for each or the reason to leave it alone."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from rulecue.commands.scope import editing, layers, packages, proposals
from rulecue.commands.scope.proposals import Proposal
from rulecue.commands.scope.source import SourceTree
from rulecue.commands.shared import specs
from rulecue.commands.shared.paths import is_within, join, name_of, parent
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import git, text
from rulecue.core.settings import CONFIG_PATH
from rulecue.rules import formats, globs
from rulecue.rules.model import TEXT, Rule
from rulecue.rules.parse import glob_compiler, reader

_INSTRUCTION_NAMES = {name for each in formats.FORMATS.values() for name in each.notes}


@dataclass(frozen=True)
class SpecEdit:
    rule: Rule
    proposal: Proposal
    # The files that the proposed patterns match.
    governed: list[str]
    before: bytes
    after: bytes


@dataclass(frozen=True)
class LeftAlone:
    rule: Rule
    reason: str
    # Whether nothing is wrong with the spec, and only its files are in doubt.
    is_in_doubt: bool = False


@dataclass(frozen=True)
class LayerEdits:
    path: str
    roots: list[str]
    languages: list[str]
    evidence: list[str]
    edits: list[SpecEdit]


@dataclass
class Survey:
    layers: list[LayerEdits] = field(default_factory=list)
    left_alone: list[LeftAlone] = field(default_factory=list)
    # The specs that have `paths` already.
    scoped: list[Rule] = field(default_factory=list)
    # Those among them that are about one feature, and yet have the same patterns as other specs.
    too_broad: list[Rule] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def edits(self) -> list[SpecEdit]:
        return [edit for layer in self.layers for edit in layer.edits]


def take(workspace: Workspace) -> Survey:
    """Survey the specs of the project and of each sub-project. Nothing is written."""
    all_specs = specs.trellis_specs(workspace)
    survey = Survey(scoped=[rule for rule in all_specs if rule.is_active])
    survey.too_broad = _features_with_a_whole_layer(survey.scoped)
    # Several names may be links to one file, which must be changed once at most, and never if a host loads it.
    instructions = [path for path in workspace.files if name_of(path) in _INSTRUCTION_NAMES]
    first_names = {os.path.realpath(workspace.absolute(path)): path for path in instructions}
    wanted = set()
    for rule in all_specs:
        if rule.is_active:
            continue
        first_name = first_names.setdefault(os.path.realpath(rule.file), rule.path)
        if reason := _wrong_kind(rule) or _wrong_link(rule, first_name, workspace.root) or _wrong_text(rule):
            survey.left_alone.append(LeftAlone(rule, reason))
        else:
            wanted.add(rule)
    for prefix in sorted({rule.prefix for rule in wanted}):
        own_specs = [rule for rule in all_specs if rule.prefix == prefix]
        _ProjectSurvey(workspace, prefix, survey).add_layers(own_specs, wanted)
    survey.left_alone.sort(key=lambda each: each.rule.path)
    return survey


def _features_with_a_whole_layer(scoped: list[Rule]) -> list[Rule]:
    """Return the specs on one feature whose patterns two more specs share, which are then those of a whole layer."""
    patterns = {rule: (rule.prefix, *(each.written for each in rule.patterns)) for rule in scoped if rule.patterns}
    users = Counter(patterns.values())
    shared = [rule for rule, written in patterns.items() if users[written] > 2]
    return [rule for rule in shared if not proposals.is_general(PurePosixPath(rule.path).stem)]


def _wrong_kind(rule: Rule) -> str | None:
    if not rule.file_hash:
        return "it cannot be read; `rulecue check` says why"
    if specs.is_index(rule):
        return "an index only lists other specs"
    if specs.is_guide(rule):
        return "a guide is about how to work, not about files"
    return None


def _wrong_link(rule: Rule, first_name: str, root: str) -> str | None:
    if rule.link == TEXT:
        return "git checked it out as the name of another file; give that one `paths`"
    if not Path(rule.file).resolve().is_relative_to(root):
        return "it is a link to a file outside the project"
    if name_of(first_name) in _INSTRUCTION_NAMES:
        return f"it is the same file as {first_name}, which coding agents load themselves"
    if first_name != rule.path:
        return f"it is the same file as {first_name}"
    return None


def _wrong_text(rule: Rule) -> str | None:
    document = reader.read_document(rule)
    if any(problem.code in ("frontmatter", "pattern", "unknown-key") for problem in rule.problems):
        return "its frontmatter has a mistake; `rulecue check` says which"
    if specs.is_opted_out(document):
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
            self._packages = packages.read(workspace.absolute(prefix))
        except text.Unreadable as error:
            cause, fix = error.args
            survey.warnings.append(f"{prefix}{CONFIG_PATH}: {cause}, so packages are found by name; {fix}")
        self._files = [path.removeprefix(prefix) for path in workspace.files if path.startswith(prefix)]
        for package in self._packages.values():
            # A package may be a repository of its own, which the project's git knows nothing of.
            checkout = workspace.absolute(prefix + package)
            is_checkout = not package.startswith("..") and os.path.exists(os.path.join(checkout, ".git"))
            if is_checkout and not any(is_within(path, package) for path in self._files):
                self._files += [join(package, path) for path in git.files(checkout)]
        self._whole_tree = SourceTree(self._folder, self._files, "")
        self._governed: dict[tuple[str, ...], list[str]] = {}

    def add_layers(self, all_specs: list[Rule], wanted: set[Rule]) -> None:
        """Propose for the wanted specs. All written specs are evidence, so a second run finds the same source."""
        texts: dict[str, dict[Rule, str]] = defaultdict(dict)
        for rule in all_specs:
            body = reader.read_document(rule).body if rule.file_hash else ""
            if not reader.is_unfilled_template(body):
                texts[layers.layer_of(rule.path.removeprefix(self._prefix + specs.SPECS))][rule] = body
        for layer, members in sorted(texts.items()):
            if wanted.intersection(members):
                sides = [texts.get(join(parent(layer), side), {}) for side in (layers.FRONTEND, layers.BACKEND)]
                has_both_sides = not any(all(map(specs.is_index, side)) for side in sides)
                self._add_layer(layer, members, wanted, has_both_sides=has_both_sides)

    def _add_layer(self, layer: str, texts: dict[Rule, str], wanted: set[Rule], *, has_both_sides: bool) -> None:
        tree = self._tree_of(layer)
        source = layers.find_source(layer, list(texts.values()), tree, has_both_sides=has_both_sides)
        edits = []
        for rule in filter(wanted.__contains__, texts):
            proposal = proposals.propose(PurePosixPath(rule.path).stem, texts[rule], source.folders, tree)
            before = Path(rule.file).read_bytes()
            if not proposal.patterns:
                self._survey.left_alone.append(LeftAlone(rule, proposal.reason, is_in_doubt=True))
            elif after := editing.with_paths(before, proposal.patterns):
                edits.append(SpecEdit(rule, proposal, self._governed_by(tuple(proposal.patterns)), before, after))
            else:
                reason = f"its frontmatter is unusual; add by hand: {', '.join(proposal.patterns)}"
                self._survey.left_alone.append(LeftAlone(rule, reason))
        if edits:
            path = (self._prefix + specs.SPECS + layer).rstrip("/")
            roots = [(self._prefix + root).rstrip("/") for root in proposals.roots_of(source.folders, tree)]
            languages = sorted({folder.language.name for folder in source.folders})
            self._survey.layers.append(LayerEdits(path, roots, languages, source.evidence, edits))

    def _tree_of(self, layer: str) -> SourceTree:
        """Return the source of the package that a layer belongs to, which is none if that package cannot be found."""
        package = name_of(parent(layer))
        if (root := self._packages.get(package or layer)) is not None:
            return SourceTree(self._folder, self._files, root)
        if not package:
            return self._whole_tree
        places = {path for folder in self._whole_tree.folders for path in (folder.path, folder.package)}
        namesakes = {path for path in places if name_of(path) == package}
        if len(namesakes) == 1:
            return SourceTree(self._folder, self._files, namesakes.pop())
        return SourceTree(self._folder, [], "")

    def _governed_by(self, written: tuple[str, ...]) -> list[str]:
        if written not in self._governed:
            patterns = [glob_compiler.compile_pattern(each, 1, formats.ANCHORED) for each in written]
            matching = (path for path in self._files if globs.best_match(patterns, globs.fold(path).split("/")))
            self._governed[written] = [self._prefix + path for path in matching]
        return self._governed[written]
