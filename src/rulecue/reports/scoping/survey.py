"""Takes the proposals for a project on disk, and works out the edit and the cost of each."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from dataclasses import dataclass

from rulecue.core import text
from rulecue.core.settings import CONFIG_PATH
from rulecue.reports.paths import below, is_within, join
from rulecue.reports.scoping import editing, packages, proposals
from rulecue.reports.scoping.proposals import LayerProposal, Proposal
from rulecue.reports.scoping.specs import Spec
from rulecue.reports.workspace import Workspace
from rulecue.rules import globs
from rulecue.rules.formats import ANCHORED
from rulecue.rules.model import TEXT, Rule
from rulecue.rules.parse import glob_compiler, reader
from rulecue.rules.parse.frontmatter import Document
from rulecue.system import git

_SPECS = ".trellis/spec/"


@dataclass(frozen=True)
class Edit:
    rule: Rule
    patterns: list[str]
    evidence: str
    governed: list[str]
    is_unfilled: bool
    before: bytes
    after: bytes


@dataclass(frozen=True)
class LeftAlone:
    rule: Rule
    reason: str


@dataclass(frozen=True)
class LayerSurvey:
    path: str
    roots: list[str]
    languages: list[str]
    evidence: list[str]
    edits: list[Edit]

    def chars_by_file(self) -> Counter[str]:
        """The text that each file of the layer would be owed."""
        chars: Counter[str] = Counter()
        for edit in self.edits:
            chars.update(dict.fromkeys(edit.governed, edit.rule.size))
        return chars


@dataclass(frozen=True)
class Survey:
    layers: list[LayerSurvey]
    left_alone: list[LeftAlone]
    # The specs that have `paths` already.
    scoped: list[Rule]
    warnings: list[str]

    @property
    def edits(self) -> list[Edit]:
        return [edit for layer in self.layers for edit in layer.edits]


def specs_to_scope(workspace: Workspace) -> list[Rule]:
    """The specs that `scope --write` would change. Where all have `paths`, this costs nothing."""
    unscoped = [Spec(_path_among_specs(rule), "") for rule in _specs(workspace) if not rule.is_active]
    if all(spec.is_index or spec.is_guide for spec in unscoped):
        return []
    return [edit.rule for edit in take(workspace).edits]


def _specs(workspace: Workspace) -> list[Rule]:
    return [rule for rule in workspace.rules if rule.format == "trellis" and rule.path.startswith(rule.prefix + _SPECS)]


def _path_among_specs(rule: Rule) -> str:
    return rule.path.removeprefix(rule.prefix + _SPECS)


def take(workspace: Workspace) -> Survey:
    by_project: dict[str, list[Rule]] = defaultdict(list)
    for rule in _specs(workspace):
        by_project[rule.prefix].append(rule)
    surveys = [_Project(workspace, prefix, rules).survey() for prefix, rules in sorted(by_project.items())]
    return Survey(
        [layer for survey in surveys for layer in survey.layers],
        sorted((each for survey in surveys for each in survey.left_alone), key=lambda each: each.rule.path),
        [rule for survey in surveys for rule in survey.scoped],
        [warning for survey in surveys for warning in survey.warnings],
    )


@dataclass(frozen=True)
class _Loaded:
    rule: Rule
    data: bytes
    document: Document


class _Project:
    """The project, or a sub-project with a `.trellis` folder of its own. Patterns start at its folder."""

    def __init__(self, workspace: Workspace, prefix: str, rules: list[Rule]) -> None:
        self._workspace = workspace
        self._prefix = prefix
        self._rules = rules
        self._warnings: list[str] = []
        self._packages = self._read_packages()
        self._files = self._list_files()
        self._governed: dict[tuple[str, ...], list[str]] = {}
        # The spec that each real file is changed for, since several may be links to one.
        self._changed_for: dict[str, Rule] = {}

    def _read_packages(self) -> dict[str, str]:
        try:
            return packages.read(self._workspace.absolute(self._prefix))
        except text.Unreadable as error:
            cause, fix = error.args
            self._warnings.append(f"{self._prefix}{CONFIG_PATH}: {cause}, so packages are found by name; {fix}")
            return {}

    def _list_files(self) -> list[str]:
        folder = self._prefix.rstrip("/")
        files = [below(path, folder) for path in self._workspace.files if is_within(path, folder)]
        for package in sorted(set(self._packages.values())):
            # A package may be a repository of its own, which the project's git knows nothing of.
            checkout = self._workspace.absolute(self._prefix + package)
            is_checkout = not package.startswith("..") and os.path.exists(os.path.join(checkout, ".git"))
            if is_checkout and not any(is_within(path, package) for path in files):
                files += [join(package, path) for path in git.files(checkout)]
        return sorted(files)

    def survey(self) -> Survey:
        loaded = {}
        left_alone = []
        for rule in self._rules:
            if rule.file_hash:
                file = reader.read_file(rule.target or rule.file, rule.format)
                spec = Spec(_path_among_specs(rule), file.document.body)
                loaded[spec] = _Loaded(rule, file.data, file.document)
            else:
                left_alone.append(LeftAlone(rule, "it cannot be read; `rulecue check` says why"))
        for spec, each in loaded.items():
            if spec.is_index and not each.rule.is_active:
                left_alone.append(LeftAlone(each.rule, "an index only lists other specs"))
            elif spec.is_guide and not each.rule.is_active:
                left_alone.append(LeftAlone(each.rule, "a guide is about how to work, not about files"))

        layers = []
        for layer in proposals.propose(list(loaded), self._files, self._packages):
            unscoped = [each for each in layer.proposals if not loaded[each.spec].rule.is_active]
            outcomes = [self._outcome(each, loaded[each.spec]) for each in unscoped]
            left_alone += [each for each in outcomes if isinstance(each, LeftAlone)]
            if edits := [each for each in outcomes if isinstance(each, Edit)]:
                layers.append(self._layer(layer, edits))
        return Survey(layers, left_alone, [rule for rule in self._rules if rule.is_active], self._warnings)

    def _layer(self, found: LayerProposal, edits: list[Edit]) -> LayerSurvey:
        roots = [(self._prefix + root).rstrip("/") for root in found.roots]
        return LayerSurvey(self._prefix + _SPECS + found.layer.path, roots, found.languages, found.evidence, edits)

    def _outcome(self, proposal: Proposal, loaded: _Loaded) -> Edit | LeftAlone:
        rule = loaded.rule
        if obstacle := self._obstacle(loaded):
            return LeftAlone(rule, obstacle)
        if not proposal.patterns:
            return LeftAlone(rule, proposal.reason)
        content = editing.with_paths(loaded.data, proposal.patterns)
        if content is None:
            return LeftAlone(rule, f"its frontmatter is unusual; add by hand: {', '.join(proposal.patterns)}")
        self._changed_for[os.path.realpath(rule.file)] = rule
        governed = self._governed_by(tuple(proposal.patterns))
        return Edit(rule, proposal.patterns, proposal.reason, governed, proposal.spec.is_unfilled, loaded.data, content)

    def _obstacle(self, loaded: _Loaded) -> str | None:
        rule = loaded.rule
        target = os.path.realpath(rule.file)
        if rule.link == TEXT:
            return "git checked it out as the name of another file; give that one `paths`"
        if any(problem.code in ("frontmatter", "pattern", "unknown-key") for problem in rule.problems):
            return "its frontmatter has a mistake; `rulecue check` says which"
        if editing.is_opted_out(loaded.document):
            return "`paths: []` says that it governs nothing"
        if rule.oversized:
            return "it is over 2 MiB; split it"
        if not rule.size and not rule.description:
            return "it is empty"
        if not target.startswith(os.path.join(self._workspace.root, "")):
            return "it is a link to a file outside the project"
        if target in self._changed_for:
            return f"it is the same file as {self._changed_for[target].path}"
        return None

    def _governed_by(self, written: tuple[str, ...]) -> list[str]:
        if written not in self._governed:
            patterns = [glob_compiler.compile_pattern(each, 1, ANCHORED) for each in written]
            matching = (path for path in self._files if globs.best_match(patterns, globs.fold(path).split("/")))
            self._governed[written] = [self._prefix + path for path in matching]
        return self._governed[written]
