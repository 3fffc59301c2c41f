"""Everything that `rulecue check` looks for."""

from __future__ import annotations

import difflib
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterator

from rulecue.core.problems import ERROR, NOTE, WARNING, Problem, likely
from rulecue.reports import named_paths
from rulecue.reports.file_tree import FileTree
from rulecue.reports.terminal import Progress
from rulecue.reports.workspace import Workspace
from rulecue.rules import copies
from rulecue.rules.build import namesakes
from rulecue.rules.model import Rule
from rulecue.rules.parse import reader
from rulecue.rules.parse.frontmatter import KNOWN_KEYS, NORMAL_KEYS, Document, normal_key
from rulecue.rules.parse.scope import NO_PATTERNS
from rulecue.system import git
from rulecue.system.checkouts import git_folders

# Below this likeness, two rules of one name were never copies.
_RELATED = 0.5
_TAGS = 150


def find(workspace: Workspace) -> list[Problem]:
    tree = FileTree(workspace.files)
    problems = [problem for index in workspace.indexes for problem in index.problems()]
    missing: list[tuple[str, Problem]] = []
    progress = Progress("Checking rules")
    for done, rule in enumerate(workspace.rules):
        progress(done, len(workspace.rules))
        if not rule.file_hash:
            continue
        document = reader.read_document(rule)
        problems += _misspelt_keys(rule, document)
        if rule.is_active:
            problems += _idle_patterns(rule, rule.prefix, tree, workspace.root)
            problems += _size(rule, workspace)
        elif rule.format == "trellis" and rule.unscoped == NO_PATTERNS and not rule.problems:
            problems.append(_without_paths(rule, document, rule.prefix, tree))
        if rule.is_active or rule.format == "trellis":
            missing += _missing_paths(rule, document, rule.prefix, tree, workspace.root)
    problems += _unless_ignored(missing, workspace.root)
    for index in workspace.indexes:
        problems += _drift(index.rules(), workspace)
    unique = {(problem.file, problem.line, problem.message): problem for problem in problems}
    levels = [ERROR, WARNING, NOTE]
    return sorted(unique.values(), key=lambda problem: (levels.index(problem.level), problem.file, problem.line))


def _misspelt_keys(rule: Rule, document: Document) -> Iterator[Problem]:
    reported = {problem.line for problem in rule.problems}
    for field in document.fields[:100]:
        if (
            normal_key(field.key) not in NORMAL_KEYS
            and field.line not in reported
            and (meant := likely(field.key, KNOWN_KEYS))
        ):
            yield Problem(
                WARNING, "unknown-key", rule.path, field.line, f"`{field.key}` is not read", f"did you mean `{meant}`?"
            )


def _idle_patterns(rule: Rule, prefix: str, tree: FileTree, root: str) -> Iterator[Problem]:
    if not rule.size and not rule.oversized:
        yield Problem(WARNING, "empty", rule.path, 1, "the rule has no text to deliver", "write it or remove the file")
    for pattern in rule.patterns:
        written, line = pattern.written, pattern.line
        if pattern.excludes or rule.format == "agents" or tree.matches_any(pattern, prefix):
            continue
        names = [name for name in written.split("/") if name not in ("", ".")]
        literal = prefix + "/".join(itertools.takewhile(lambda name: not re.search(r"[*?{]", name), names))
        literal = literal.rstrip("/")
        if not tree.has(literal) and os.path.exists(os.path.join(root, literal)):
            # It is there, but git ignores it or it is still empty.
            continue
        nearest = tree.nearest(literal)
        if literal in tree.children and literal == prefix + "/".join(names):
            fix = f"it names a folder, so write `{written}/`"
        elif literal == prefix.rstrip("/") and (similar := tree.folder_named_like(names)):
            fix = f"the nearest folder is `{similar}/`"
        elif literal == prefix.rstrip("/"):
            fix = (
                "check its spelling, or remove it"
                if written.startswith("**")
                else f"for any depth, write `**/{written}`"
            )
        elif nearest in tree.files:
            fix = f"the nearest file is `{nearest}`"
        else:
            fix = (
                f"the nearest folder is `{nearest}/`"
                if nearest
                else "no folder has a name like it, so mend or remove it"
            )
        yield Problem(WARNING, "no-match", rule.path, line, f"`{written}` matches no file", fix)


def _size(rule: Rule, workspace: Workspace) -> Iterator[Problem]:
    config = workspace.library.settings(rule.file)
    room = min(config.rule_budget(), config.event_budget() - _TAGS)
    if rule.size > room:
        message = f"at {rule.size:,} characters it is too long for one event, so the agent gets chosen sections"
        yield Problem(NOTE, "long", rule.path, 1, message, "split it, or mark a section with <!-- rulecue: first -->")


def _without_paths(rule: Rule, document: Document, prefix: str, tree: FileTree) -> Problem:
    found = []
    for named in named_paths.named_paths(document):
        options = named_paths.candidates(named.path, rule.path, prefix)
        found += [path[len(prefix) :] for path in options if tree.has(path) and path.startswith(prefix)][:1]
    found = [path for path in dict.fromkeys(found) if not path.startswith(".trellis/")]
    siblings = Counter(path.rpartition("/")[0] for path in found)
    proposed = []
    for path in found:
        folder = path.rpartition("/")[0]
        proposed.append(
            f"{path}/**" if prefix + path in tree.children else f"{folder}/**" if siblings[folder] > 2 else path
        )
    proposed = list(dict.fromkeys(proposed))[:8]
    fix = (
        f"going by the files that it names, add `paths: [{', '.join(proposed)}]`"
        if proposed
        else "add `paths` if it should be"
    )
    return Problem(NOTE, "no-paths", rule.path, 1, "it has no `paths`, so it is never delivered", fix)


def _missing_paths(
    rule: Rule, document: Document, prefix: str, tree: FileTree, root: str
) -> Iterator[tuple[str, Problem]]:
    for named in named_paths.named_paths(document):
        if path := named_paths.gone(named, rule.path, prefix, tree, root):
            fix = f"the nearest is `{tree.nearest(path)}`"
            problem = Problem(WARNING, "missing-path", rule.path, named.line, f"`{named.path}` does not exist", fix)
            yield path + "/" * named.path.endswith("/"), problem


def _unless_ignored(missing: list[tuple[str, Problem]], root: str) -> list[Problem]:
    """Build output and local settings are absent from a fresh checkout, and rightly named all the same."""
    try:
        ignored = git.ignored(root, [path for path, _ in missing]) if missing and git_folders(root) else set()
    except git.GitError:
        ignored = set()
    return [problem for path, problem in missing if path not in ignored]


def _drift(rules: list[Rule], workspace: Workspace) -> Iterator[Problem]:
    def lines_of(rule: Rule) -> list[str]:
        body = workspace.body(rule)
        return [" ".join(copies.plain(line).split()) for line in (body.text if body else "").split("\n")]

    def wording_of(rule: Rule) -> copies.Wording:
        return copies.wording_of("\n".join(lines_of(rule)))

    for numbers in dict.fromkeys(map(tuple, namesakes.find(rules).values())):
        group = [rules[number] for number in numbers]
        for at, copy in enumerate(group):
            earlier = [rule for rule in group[:at] if rule.format != copy.format]
            family = [rule.file for rule in workspace.library.copies(copy)]
            first = next((rule for rule in earlier if rule.file in family), None)
            related = first or next(
                (rule for rule in earlier if copies.likeness(wording_of(rule), wording_of(copy)) > _RELATED), None
            )
            if not related or related.content_id == copy.content_id:
                continue
            theirs, ours = lines_of(related), lines_of(copy)
            if " ".join(theirs).split() == " ".join(ours).split():
                continue
            changes = difflib.SequenceMatcher(None, theirs, ours).get_opcodes()
            line = next(j for tag, i, k, j, n in changes if tag != "equal" and any(theirs[i:k] + ours[j:n]))
            outcome = "and only the fuller is delivered" if first else "so far that both are delivered"
            message = f"this copy has drifted from {related.path}, {outcome}"
            yield Problem(
                WARNING, "drift", copy.path, copy.body_line + line, message, "make them agree, or link one to the other"
            )
