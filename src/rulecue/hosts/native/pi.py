"""What Pi loads by itself."""

from __future__ import annotations

from rulecue.hosts.native import NativeRules, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event

_NAMES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")


class PiRules(NativeRules):
    def _starts_with(self, event: Event) -> list[str]:
        folders = files.down_to(files.start_folder(event))
        found = [file for folder in folders for file in files.first_of(folder, _NAMES)]
        # Pi 0 passes over an override, and Pi 1 takes it.
        return files.as_loaded([file for file in found if not file.endswith(_NAMES[0])], "pi", event)


NATIVE = PiRules()
