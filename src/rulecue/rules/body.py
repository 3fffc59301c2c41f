"""A rule's text, as it is sent."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.rules.layout import Layout


class Body:
    def __init__(self, text: str, fingerprints: list[str], packed_layout: bytes) -> None:
        self.text = text
        # One for each piece that says something. Two rules share a fingerprint where they say the same.
        self.fingerprints = fingerprints
        self._packed_layout = packed_layout
        self._layout: Layout | None = None

    def layout(self) -> Layout:
        """Unpacked on demand, since most rules go out whole."""
        if self._layout is None:
            from rulecue.rules.layout import unpack

            self._layout = unpack(self._packed_layout)
        return self._layout
