"""Knows what Pi loads by itself."""

from rulecue.core.events import Event
from rulecue.hosts.native import NativeRules, files, start_folder


class PiRules(NativeRules):
    """Describes how Pi loads AGENTS.md or CLAUDE.md from each folder down to its start folder."""

    def _instruction_files(self, event: Event) -> list[str]:
        if event.instructions is not None:
            return list(event.instructions)
        # No plugin has reported them, as in a preview, so assume the host's defaults.
        folders = files.from_checkout_down_to(start_folder(event))
        return [file for folder in folders for file in files.unless_overridden(folder, ("AGENTS.md", "CLAUDE.md"))]

    def _loaded(self, found: list[str], event: Event) -> list[str]:
        return files.unchanged_since_start(found, "pi", event)


NATIVE = PiRules()
