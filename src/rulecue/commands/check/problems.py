"""Gathers all that `rulecue check` looks for in rules and settings."""

import re
from collections.abc import Iterable, Iterator

from rulecue import hosts
from rulecue.checks import examples
from rulecue.checks.applying import bans_of
from rulecue.commands.check import drift, idle_patterns, missing_names, missing_paths
from rulecue.commands.check.line_history import LineHistory
from rulecue.commands.check.mentions import RuleText
from rulecue.commands.check.repo import Repo
from rulecue.commands.shared.inventory import repeated_links, undelivered_specs
from rulecue.commands.shared.root_files import cut_problems
from rulecue.commands.shared.terminal import Progress
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import text
from rulecue.core.checkouts import is_checkout
from rulecue.core.problems import ERROR, NOTE, WARNING, Problem, closest_match
from rulecue.rules import left_out
from rulecue.rules.formats import FOLDER, MARKDOWN
from rulecue.rules.model import PERSONAL, Rule
from rulecue.rules.parse import directives, reader
from rulecue.rules.parse.frontmatter import KNOWN_KEYS, NORMAL_KEYS, BadFrontmatter, Document, normal_key

# Users write these in `ignore` comments and after `--fail-on`. docs/reference/check-command.md explains each.
CODES = (
    "config",
    "cut",
    "directive",
    "drift",
    "empty",
    "example",
    "expression",
    "frontmatter",
    "inactive",
    "include",
    "left-out",
    "long",
    "missing-command",
    "missing-name",
    "missing-path",
    "no-git",
    "no-match",
    "no-paths",
    "orphaned",
    "oversized",
    "pattern",
    "unknown-key",
    "unreadable",
    "violation",
)
LEVELS = (ERROR, WARNING, NOTE)
# What the tag around a rule takes of an event.
_TAG_CHARS = 150


def find(workspace: Workspace) -> list[Problem]:
    """Return the project's problems, the gravest first, without those that their rules ignore."""
    problems = [problem for index in workspace.indexes for problem in index.problems()]
    problems += workspace.library.personal.problems
    documents = {}
    progress = Progress("Checking rules")
    for done, rule in enumerate(workspace.rules):
        progress(done, len(workspace.rules))
        if rule.file_hash:
            documents[rule] = reader.read_document(rule)
            problems += _misspelt_keys(rule, documents[rule])
            problems += _misspelt_codes(rule, documents[rule])
            problems += _size(rule, workspace)
            problems += examples.problems(rule, workspace.files)
            if not is_checkout(workspace.root):
                problems += _needing_git(rule)
    problems += _without_paths(workspace)
    problems += _left_out(workspace)
    problems += cut_problems(hosts.get("codex"), workspace.root, workspace.files)

    repo = Repo(workspace.root, workspace.tree)
    # A person's own rules serve many projects, so they are not held against this one.
    ours = [rule for rule in documents if rule.origin != PERSONAL]
    texts = _texts(workspace, {rule: documents[rule] for rule in ours}, repo)
    history = LineHistory(repo, [*(rule.path for rule in ours), *(repo.real_path(each.rule) for each in texts)])
    problems += idle_patterns.find([rule for rule in ours if rule.patterns and not rule.by_folder], repo, history)
    moved = list(idle_patterns.moved_in_directives({rule: documents[rule] for rule in ours}, repo, history))
    # The warning of a move takes the place of the note that the same directive matches no file.
    explained = {(problem.file, problem.line, problem.code, NOTE) for problem in moved}
    problems = [each for each in problems if (each.file, each.line, each.code, each.level) not in explained] + moved
    problems += idle_patterns.in_empty_folders(ours, repo)
    problems += _stale_mentions(texts, repo, history)
    problems += drift.find(ours, workspace.library, repo.tree)

    rules = (*documents, *(each.rule for each in texts))
    ignored = {(rule.path, code) for rule in rules for code in ignored_codes(rule)}
    links = repeated_links(workspace)
    problems = [problem.replace(file=links.get(problem.file, problem.file)) for problem in problems]
    unique = {
        (problem.file, problem.line, problem.message): problem
        for problem in problems
        if (problem.file, problem.code) not in ignored
    }
    return in_order(unique.values())


def _texts(workspace: Workspace, documents: dict[Rule, Document], repo: Repo) -> list[RuleText]:
    """Return the text of each rule and of each Markdown file that one includes, once however many links lead to it."""
    texts: dict[str, RuleText] = {}
    for rule in sorted(documents, key=lambda rule: bool(rule.link)):
        texts.setdefault(repo.real_path(rule), RuleText(rule, documents[rule]))
    for rule in documents:
        for file in rule.included:
            included = rule.replace(file=file, path=workspace.shown(file), target="")
            if file.endswith(MARKDOWN) and included.path in repo.tree.files and included.path not in texts:
                texts[included.path] = RuleText(included, reader.read_document(included))
    return list(texts.values())


def _stale_mentions(texts: list[RuleText], repo: Repo, history: LineHistory) -> list[Problem]:
    paths = missing_paths.find(texts, repo, history)
    # `load_member.py` is also read as two identifiers, and one finding for it is enough.
    in_paths = {(path.file, path.line, word) for path in paths for word in re.findall(r"\w+", _subject(path))}
    names = missing_names.find(texts, repo, history)
    return paths + [name for name in names if (name.file, name.line, _subject(name)) not in in_paths]


def _subject(problem: Problem) -> str:
    return problem.message.split("`")[1]


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    """Return each problem once, the gravest first and then by place."""
    unique = {str(problem): problem for problem in problems}.values()
    return sorted(unique, key=lambda problem: (LEVELS.index(problem.level), problem.file, problem.line))


def ignored_codes(rule: Rule) -> tuple[str, ...]:
    """Return the codes that a rule silences with an `ignore` comment."""
    return rule.directives.ignore if rule.directives else ()


def suggest_code(unknown: str) -> str:
    """Name the code that was probably meant, or else all of them."""
    if meant := closest_match(unknown, CODES):
        return f"did you mean `{meant}`?"
    return f"the codes are {', '.join(CODES)}"


def _needing_git(rule: Rule) -> Iterator[Problem]:
    """Yield a problem for each of a rule's checks that cannot work fully in a project without git."""
    for ban in bans_of(rule):
        if ban.is_frozen:
            level, message = WARNING, "this `frozen` does nothing: there is no .git to say which files have shipped"
        else:
            level, message = NOTE, f"this `{ban.kind}` works only in the hook: `check --diff` needs a .git"
        yield Problem(level, "no-git", rule.path, ban.line, message, "work in a git checkout of the project")


def _misspelt_keys(rule: Rule, document: Document) -> Iterator[Problem]:
    reported = {problem.line for problem in rule.problems}
    for field in document.fields[:100]:
        is_unknown = normal_key(field.key) not in NORMAL_KEYS and field.line not in reported
        if is_unknown and (meant := closest_match(field.key, KNOWN_KEYS)):
            message, fix = f"`{field.key}` is not read", f"did you mean `{meant}`?"
            yield Problem(WARNING, "unknown-key", rule.path, field.line, message, fix)


def _misspelt_codes(rule: Rule, document: Document) -> Iterator[Problem]:
    for code in ignored_codes(rule):
        if code not in CODES:
            found = re.search(rf"ignore[^>]*?{re.escape(code)}", document.body, re.IGNORECASE)
            line = document.body_line + document.body.count("\n", 0, found.end() if found else 0)
            fix = suggest_code(code)
            yield Problem(WARNING, "directive", rule.path, line, f"`{code}` is no code, so it silences nothing", fix)


def _size(rule: Rule, workspace: Workspace) -> Iterator[Problem]:
    if not rule.is_active or rule.oversized:
        return
    settings = workspace.library.settings(rule.file)
    room = min(settings.rule_budget(), settings.event_budget() - _TAG_CHARS)
    if not rule.size and not rule.description:
        # Where only its place makes it a rule, nobody has asked for text that is not there.
        level = NOTE if rule.by_folder else WARNING
        yield Problem(level, "empty", rule.path, 1, "the rule has no text to deliver", "write it or remove the file")
    elif rule.size > room and not _has_chosen_sections(rule):
        message = f"at {rule.size:,} characters it is too long for one event, so the agent gets chosen sections"
        fix = (
            f"put <!-- rulecue: first --> under the headings that matter most, or split it into rules of up to {room:,}"
        )
        yield Problem(NOTE, "long", rule.path, 1, message, fix)


def _has_chosen_sections(rule: Rule) -> bool:
    reading = reader.read_again(rule)
    return bool(reading and reading.marks)


def _left_out(workspace: Workspace) -> Iterator[Problem]:
    for entry in left_out.find(workspace.library, workspace.files):
        if entry.code != "no-paths" and "left-out" not in _ignored_in(workspace.absolute(entry.path)):
            yield entry.as_problem()


def _ignored_in(file: str) -> tuple[str, ...]:
    """Return the codes in a file's `ignore` directive. The file is read here, since it may be in no index."""
    try:
        document = reader.read_file(file, FOLDER.name).document
    except (text.Unreadable, BadFrontmatter):
        return ()
    return directives.read(document.body, document.body_line, file).directives.ignore


def _without_paths(workspace: Workspace) -> Iterator[Problem]:
    for rule in undelivered_specs(workspace):
        if not any(problem.code == "unknown-key" for problem in rule.problems):
            message = "it has no `paths` and is not searched, so it is never delivered"
            fix = "add `search: [.trellis/spec/]` to the settings, or give it `paths`; `rulecue scope` may propose some"
            yield Problem(NOTE, "no-paths", rule.path, 1, message, fix)
