"""What OpenCode loads by itself. The plugin reports it; for the first plugins, which do not, it is worked out."""

from __future__ import annotations

import os

from rulecue.core import events
from rulecue.hosts.native import NativeRules, files, is_in_reach, is_inside, once_for_an_event, start_folder
from rulecue.hosts.payloads import texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event
    from rulecue.rules.matches import Hit
    from rulecue.rules.model import Rule


class OpenCodeRules(NativeRules):
    def is_own(self, rule: Rule) -> bool:
        return rule.format == "agents" and rule.portable

    def may_append(self, hit: Hit) -> bool:
        return hit.rule.by_folder

    def loads_natively(self, hit: Hit, event: Event, resets: int) -> bool:
        """OpenCode 2 sends a nested AGENTS.md as a message after a read, where no hook sees it."""
        rule, call, start = hit.rule, event.call, start_folder(event)
        if event.generation < 2 or not call or call.kind != events.READ or call.by_server or event.failed:
            return False
        is_nested = not is_inside(start, rule.root + rule.prefix)
        return self.is_own(rule) and not rule.included and is_nested and is_in_reach(hit, start)

    def _may_start_with(self, hit: Hit, event: Event) -> bool:
        # The `instructions` setting can name any file.
        rule = hit.rule
        is_reported = any(os.path.basename(file) == os.path.basename(rule.file) for file in event.instructions or ())
        return is_reported or super()._may_start_with(hit, event) or self._is_always_on(rule.file, event)

    def _instruction_files(self, event: Event) -> list[str]:
        if event.instructions is not None:
            return list(event.instructions)
        folders = _folders(event)
        has_agents_md = any(files.first_of(folder, ["AGENTS.md"]) for folder in folders)
        is_off = any(name.startswith("OPENCODE_DISABLE_CLAUDE_CODE") for name in os.environ)
        name = "AGENTS.md" if has_agents_md or is_off or event.generation > 1 else "CLAUDE.md"
        return [file for folder in folders for file in files.unless_overridden(folder, [name])]

    def _rule_files(self, event: Event) -> list[str]:
        # A pattern with `**` could take a walk of every dependency.
        patterns = [pattern for pattern in _configured(event) if "**" not in pattern]
        if not patterns:
            return []
        import glob

        found = ((folder, glob.glob(pattern, root_dir=folder)) for folder in _folders(event) for pattern in patterns)
        return [os.path.normpath(os.path.join(folder, path)) for folder, paths in found for path in sorted(paths)]

    def _is_always_on(self, file: str, event: Event) -> bool:
        patterns = _configured(event)
        folders = [folder for folder in _folders(event) if is_inside(file, folder)] if patterns else []
        paths = [os.path.relpath(file, folder).split(os.sep) for folder in folders]
        return any(_matches(pattern.split("/"), path) for pattern in patterns for path in paths)

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        # It reads them again when they change.
        return [file for file in found if files.read(file) is not None]


@once_for_an_event
def _folders(event: Event) -> list[str]:
    return [] if os.environ.get("OPENCODE_DISABLE_PROJECT_CONFIG") else files.from_checkout_down_to(start_folder(event))


@once_for_an_event
def _configured(event: Event) -> list[str]:
    """The patterns under `instructions`, which add up over the settings files."""
    if event.instructions is not None:
        return []
    user_folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or files.home(".config"), "opencode")
    folders = [user_folder, *_folders(event), *(os.path.join(folder, ".opencode") for folder in _folders(event))]
    paths = (os.path.join(folder, name) for folder in folders for name in ("opencode.json", "opencode.jsonc"))
    settings = (files.settings(path, "instructions") or {} for path in paths)
    return [pattern.removeprefix("./") for each in settings for pattern in texts(each.get("instructions"))]


def _matches(pattern: list[str], path: list[str]) -> bool:
    from fnmatch import fnmatchcase

    if not pattern or not path:
        return not pattern and not path
    if pattern[0] == "**":
        return len(pattern) == 1 or any(_matches(pattern[1:], path[at:]) for at in range(len(path)))
    return fnmatchcase(path[0], pattern[0]) and _matches(pattern[1:], path[1:])


NATIVE = OpenCodeRules()
