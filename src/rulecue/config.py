"""The settings and their defaults. `config_file` reads them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

CONFIG_PATH = ".trellis/config.yaml"
SECTION = "spec_injection"
UNLIMITED = float("inf")


class Config:
    enabled = True
    max_spec_chars = 9400
    max_total_chars = 9500
    refresh_window_seconds = 2700
    tools: Sequence[str] = ("Read", "Edit", "Write", "MultiEdit")
    hold: bool | Sequence[str] | None = None
    max_hold_chars: int | None = None
    max_pages = 1
    sources: Sequence[str] | None = None

    def __init__(self, values: Mapping[str, object] | None = None) -> None:
        vars(self).update(values or {})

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
