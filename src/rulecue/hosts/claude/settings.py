"""Reads the settings that say which of its own files Claude Code loads, and where it keeps its plans."""

import os
import sys
from collections.abc import Callable
from functools import lru_cache

from rulecue.core.events import Event
from rulecue.hosts.native import files, start_folder
from rulecue.hosts.payloads import string, texts

_EXCLUDES = "claudeMdExcludes"
# These choose between CLAUDE.md, AGENTS.md and neither.
_CHOICES = ("instructionFiles", "projectInstructions")
_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
MANAGED_FOLDER = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")


def user_folder() -> str:
    """Return the folder that holds the user's own settings and instructions."""
    return os.environ.get("CLAUDE_CONFIG_DIR") or files.home(".claude")


@lru_cache(maxsize=1)
def exclusions(event: Event) -> Callable[[str], bool]:
    """Return a test of whether the host may have been told not to load a file. In doubt, the test says yes."""
    if os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        return lambda file: True
    patterns = [pattern for file in _settings_files(start_folder(event)) for pattern in _patterns(file)]
    return lambda file: any(_may_match(pattern, file) for pattern in patterns)


def plans_folder(event: Event) -> str:
    """Return the real path of the folder in which plan mode writes its plans."""
    start = start_folder(event)
    folder = os.path.join(user_folder(), "plans")
    for file in _settings_files(start):
        if chosen := string(files.settings(file, "plansDirectory"), "plansDirectory"):
            folder = os.path.join(start, chosen)
    folder = os.path.realpath(folder)
    # In the project's own root a plan cannot be told from the README.
    return "" if folder == start else folder


def _own_folders(start: str) -> list[str]:
    return [user_folder(), *(os.path.join(folder, ".claude") for folder in files.from_checkout_down_to(start))]


def _settings_files(start: str) -> list[str]:
    folders = _own_folders(start)
    return [
        os.path.join(MANAGED_FOLDER, "managed-settings.json"),
        *files.under(os.path.join(MANAGED_FOLDER, "managed-settings.d")),
        *(os.path.join(folder, name) for folder in folders for name in ("settings.json", "settings.local.json")),
    ]


def _patterns(file: str) -> list[str]:
    settings = files.settings(file, _EXCLUDES, *_CHOICES)
    # The choices are a built-in plugin's options, so they lie deep in the file.
    if settings is None or (settings and any(f'"{key}"' in (files.read(file) or "") for key in _CHOICES)):
        return ["**"]
    return texts(settings.get(_EXCLUDES))


def _may_match(pattern: str, file: str) -> bool:
    """Return whether an exclusion could match the file. A star may cross folders, and a pattern may start anywhere."""
    from fnmatch import fnmatchcase

    if pattern.startswith("!") or any(sign in pattern for sign in "(|"):
        return True
    pattern = os.path.expanduser(pattern).replace("\\", "/").removeprefix("./").replace("**/", "*").lower()
    paths = {path.replace(os.sep, "/").lower() for path in (file, os.path.realpath(file))}
    globs = [f"*{glob}" for glob in _expanded(pattern)]
    # The start of an absolute pattern may be spelled through a link.
    if os.path.isabs(pattern):
        globs += [os.path.realpath(glob[1:]).replace(os.sep, "/").lower() for glob in globs]
    return any(fnmatchcase(path, glob) or path.endswith(glob[1:]) for path in paths for glob in globs)


def _expanded(pattern: str) -> list[str]:
    if "{" not in pattern:
        return [pattern]
    import bracex

    try:
        return bracex.expand(pattern)
    except bracex.ExpansionLimitException:
        return ["*"]


def agent_definitions(event: Event) -> list[dict[str, str]]:
    """Return the frontmatter of each file that may define the event's agent."""
    folders = [os.path.join(folder, "agents") for folder in _own_folders(start_folder(event))]
    return [keys for keys in files.agent_definitions(folders, event.agent_type) if "name" in keys]


def starts_with_memory(event: Event) -> bool:
    """Return whether this agent starts with the instruction files. Explore, Plan and some custom agents do not."""
    if event.agent_type in ("general-purpose", "fork") or not (event.agent or event.agent_type):
        return True
    definitions = agent_definitions(event)
    return bool(definitions) and all(keys.get("omitClaudeMd", "false") == "false" for keys in definitions)
