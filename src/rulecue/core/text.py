"""Reads, measures and escapes text."""

import os
import stat

# Python calls these unprintable, but people type them in names: the wide and no-break spaces, the soft hyphen, and the
# joiners of Persian and of emoji.
_HARMLESS = (
    "\xa0\xad\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u202f\u205f\u3000\u200b\u200c\u200d"
)


class Unreadable(Exception):
    """A file cannot be read as text. The arguments are the cause and the fix."""


def read_bytes(path: str, limit: int) -> bytes:
    """At most `limit` bytes of a regular file."""
    try:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("it is not a regular file", "remove it")
            return file.read(min(limit, status.st_size))
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}", "mend its permissions or its link") from error


def decode(data: bytes, *, whole: bool = True) -> str:
    """UTF-8, or UTF-16 with its byte-order mark, with every line ending as a line feed."""
    import webencodings

    try:
        text: str = webencodings.IncrementalDecoder("utf-8", errors="strict").decode(data, final=whole)
    except UnicodeDecodeError as error:
        raise Unreadable("its encoding is neither UTF-8 nor UTF-16", "save it as UTF-8") from error
    if "\0" in text:
        raise Unreadable("it holds NUL bytes, as UTF-16 without a byte-order mark does", "save it as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def units(text: str) -> int:
    """The length in UTF-16 units, which is how hosts count."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def head(text: str, limit: int) -> str:
    """The first `limit` UTF-16 units, without half a character."""
    return text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")


def one_line(text: str) -> str:
    """Spell out line breaks, terminal escapes and undecodable bytes, which any file name may hold."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in _HARMLESS else ascii(char)[1:-1] for char in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def escape_tags(text: str) -> str:
    """Disarm our own tags. Everything else goes out as written."""
    if "spec-" not in text.lower():
        return text

    import re

    return re.sub(r"(?i)<(?=\s*+/?\s*+spec-(?:context|ticket|index|finding))", "&lt;", text)


def escape_attribute(value: str) -> str:
    return one_line(value).replace("&", "&amp;").replace('"', "&quot;").replace("<", "&lt;").replace(">", "&gt;")


def escape_line(text: str) -> str:
    """A path or a description inside one of our own lines."""
    return escape_tags(one_line(text))
