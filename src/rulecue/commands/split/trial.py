"""Tries a split in a temporary copy of the project, to measure it and to prove that the moved text is delivered."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from rulecue.commands.replay import MOST_FILES, USUAL_COMMITS
from rulecue.commands.replay.commits import edits_of, latest_commits
from rulecue.commands.replay.playing import FileEdit, play
from rulecue.commands.shared.root_files import root_file_chars
from rulecue.commands.shared.terminal import Json
from rulecue.commands.shared.workspace import Workspace
from rulecue.core import git
from rulecue.core.checkouts import git_folders
from rulecue.core.problems import UserError
from rulecue.core.settings import CONFIG_PATHS, config_path
from rulecue.core.text import utf16_length
from rulecue.hosts.host import Host
from rulecue.install.changes import Plan
from rulecue.rules import formats
from rulecue.rules.library import Library, any_file_in

Conversation = Sequence[FileEdit]


def conversations(workspace: Workspace) -> tuple[list[Conversation], bool]:
    """Return the conversations to play, and whether they are commits. With no history, each edits one file."""
    commits = latest_commits(workspace.root, USUAL_COMMITS, None) if git_folders(workspace.root) else []
    played = [commit for commit in commits if 0 < len(commit.files) <= MOST_FILES]
    # A project's only commit adds every file, and so is like no conversation.
    if played and len(commits) > 1:
        return [edits_of(commit, workspace.root, {file.path for file in commit.files}) for commit in played], True
    step = len(workspace.files) // USUAL_COMMITS + 1
    return [[FileEdit("M", path)] for path in workspace.files[::step]], False


class Trial:
    """A copy of the project's rules and settings, and of the files that the conversations touch."""

    def __init__(self, workspace: Workspace, folder: str, played: list[Conversation], loaded: list[str]) -> None:
        self._project, self._root, self._played = workspace.root, os.path.realpath(folder), played
        git.run(self._root, "init", "--quiet", "--template=")
        paths = [path for path in workspace.files if path.endswith(formats.RULE_ENDINGS) or "/." in f"/{path}"]
        paths += [*CONFIG_PATHS, *loaded, *(edit.path for edits in played for edit in edits)]
        paths += [file for rule in workspace.rules for file in (rule.file, *rule.included)]
        for file in {workspace.absolute(path) for path in paths}:
            self._copy(file)

    def _path_in_copy(self, file: str) -> Path | None:
        """Return the copy's path for a file of the project, or None for a file outside it."""
        path = Path(file)
        return self._root / path.relative_to(self._project) if path.is_relative_to(self._project) else None

    def _copy(self, file: str) -> None:
        """Copy a file. A link leads to its target's copy, so that nothing in the trial leads back to the project."""
        copy, real = self._path_in_copy(file), os.path.realpath(file)
        if not copy or os.path.lexists(copy) or not os.path.isfile(real):
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        if real != file and (target := self._path_in_copy(real)):
            self._copy(real)
            copy.symlink_to(target)
        else:
            shutil.copyfile(real, copy)

    def _library(self) -> Library:
        return Library([self._root], store=False, overrides={"enabled": True})

    def apply(self, plan: Plan, new_paths: list[str]) -> None:
        """Make the changes in the copy. Raise an error if a new file would not be delivered, or a setting is lost."""
        anywhere = any_file_in(self._root)
        before = self._library().settings(anywhere)
        for change in plan.changes():
            if copy := self._path_in_copy(os.path.realpath(change.path)) or self._path_in_copy(change.path):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(change.after or b"")
        library = self._library()
        after = library.settings(anywhere)
        after_but_search = after.replace(search=before.search, written=before.written)
        keeps_settings = after_but_search.as_tuple() == before.as_tuple() and set(before.search) <= set(after.search)
        rules = [rule for index in library.indexes(anywhere) for rule in index.rules()]
        delivered = {rule.path for rule in rules if rule.is_active or rule.is_searched}
        for path in new_paths:
            if path not in delivered or not keeps_settings:
                fix = f"see that `search`, `sources` and `exclude` in {config_path(self._project)} let it in"
                raise UserError(f"{path} would not be delivered, so nothing was changed; {fix}")

    def cost(self, host: Host) -> Json:
        """Return the characters of the mean conversation: those of the root files, and those that come later."""
        library = self._library()
        root_chars = sum(root_file_chars(host, self._root).values())
        rule_chars = round(mean([self._rule_chars(library, host, edits) for edits in self._played] or [0]))
        return {"root_chars": root_chars, "rule_chars": rule_chars, "chars": root_chars + rule_chars}

    def _rule_chars(self, library: Library, host: Host, edits: Conversation) -> int:
        """Return what rulecue sends in one conversation, and what the host loads by itself along the way."""
        steps = [step for reply in play(library, host, edits) for step in reply.steps]
        loaded = {entry["rule"] for step in steps for entry in step.entries if entry["kind"] == "native"}
        hits = library.hits(os.path.normpath(os.path.join(self._root, edit.path)) for edit in edits)
        by_host = sum(rule.size for rule in {hit.rule for hit in hits} if rule.path in loaded)
        return by_host + sum(utf16_length(step.answer.denial + step.answer.context) for step in steps)
