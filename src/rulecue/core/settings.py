"""The settings and their defaults. `rules.parse.config_file` reads them."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

CONFIG_PATH = ".trellis/config.yaml"
SECTION = "spec_injection"
UNLIMITED = float("inf")


class Settings(Record):
    enabled: bool = True
    max_spec_chars: int = 9400
    max_total_chars: int = 9500
    refresh_window_seconds: int = 2700
    tools: Sequence[str] = ("Read", "Edit", "Write", "MultiEdit")
    hold: bool | Sequence[str] | None = None
    max_hold_chars: int | None = None
    max_pages: int = 1
    sources: Sequence[str] | None = None
    # The keys that the user wrote.
    written: Sequence[str] = ()

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Settings:
        return cls(**values, written=tuple(values))

    def holds(self, host: str, by_default: bool) -> bool:
        if self.hold is None:
            return by_default
        return self.hold if isinstance(self.hold, bool) else host in self.hold

    def event_budget(self, *, holding: bool) -> float:
        if holding and self.max_hold_chars is not None:
            return self.max_hold_chars or UNLIMITED
        return self.max_total_chars or UNLIMITED

    def rule_budget(self) -> float:
        return self.max_spec_chars or UNLIMITED
