"""What is kept of a file before a call, to judge it by afterwards. It holds checksums, and none of the text."""

from __future__ import annotations

import re
import zlib

from rulecue.checks import forbidden
from rulecue.checks.source import Source, as_text
from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.checks.forbidden import Trace
    from rulecue.checks.matcher import Matcher
    from rulecue.checks.model import Checked, Finding

# What formatters add, remove and change.
_LAYOUT = rb"""[\s"'`,;()\\]+"""


class Tally(Record):
    # Checksums of the file, and of the file without its layout. None where there was no file.
    content: int | None
    substance: int | None
    # By ban. One that could not be counted is absent.
    traces: dict[str, list[Trace]]


def content_of(data: bytes | None) -> int | None:
    return None if data is None else zlib.crc32(data.replace(b"\r\n", b"\n"))


def substance_of(data: bytes | None) -> int | None:
    return None if data is None else zlib.crc32(re.sub(_LAYOUT, b"", data))


def shows_change(before: Tally, data: bytes | None) -> bool:
    """Whether the file can be judged against its tally."""
    return content_of(data) != before.content and as_text(data or b"") is not None


def take(checked: Checked, data: bytes | None, matcher: Matcher) -> Tally:
    text = as_text(data or b"")
    traces = {}
    if text is not None:
        source = Source(text, checked.path)
        for ban in checked.bans:
            if (found := forbidden.traces(ban, source, matcher)) is not None:
                traces[ban.id] = found
    return Tally(content_of(data), substance_of(data), traces)


def new_findings(checked: Checked, before: Tally, data: bytes | None, matcher: Matcher) -> list[Finding]:
    source = Source(as_text(data or b"") or "", checked.path)
    findings = []
    for ban in checked.bans:
        if ban.id in before.traces and (numbers := forbidden.caught(ban, source, matcher)):
            findings += forbidden.rise(checked, ban, source, numbers, before.traces[ban.id])
    return findings


def is_caught(checked: Checked, data: bytes | None, matcher: Matcher) -> bool:
    """Whether any ban could have a finding in the file, whatever it held before."""
    source = Source(as_text(data or b"") or "", checked.path)
    return any(ban.is_frozen or forbidden.caught(ban, source, matcher) for ban in checked.bans)
