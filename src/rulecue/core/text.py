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
    """Return at most `limit` bytes of a regular file, or raise Unreadable."""
    try:
        # Without O_NONBLOCK, opening a FIFO waits for a writer.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("it is not a regular file", "remove it")
            return file.read(min(limit, status.st_size))
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}", "fix its permissions or its link") from error


def decode(data: bytes, *, whole: bool = True) -> str:
    """Decode UTF-8, or UTF-16 with a byte-order mark, and turn every line ending into a line feed."""
    import webencodings

    try:
        text: str = webencodings.IncrementalDecoder("utf-8", errors="strict").decode(data, final=whole)
    except UnicodeDecodeError as error:
        raise Unreadable("its encoding is neither UTF-8 nor UTF-16", "save it as UTF-8") from error
    if "\0" in text:
        raise Unreadable("it holds NUL bytes, as UTF-16 without a byte-order mark does", "save it as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def utf16_length(text: str) -> int:
    """Return a text's length in UTF-16 units, which is how hosts count characters."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def one_line(text: str) -> str:
    """Return a text with its line breaks, terminal escapes and undecodable bytes written as backslash escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in _HARMLESS else ascii(char)[1:-1] for char in text)


def count(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 rule" or "1,200 rules"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def escape_tags(text: str) -> str:
    """Escape anything in a user's text that looks like one of our own tags. All else stays as it is written."""
    if "spec-" not in text.lower():
        return text

    import re

    return re.sub(r"(?i)<(?=\s*+/?\s*+spec-(?:context|ticket|index|finding))", "&lt;", text)


def escape_attribute(value: str) -> str:
    """Escape a value for use between the double quotes of a tag's attribute."""
    return one_line(value).replace("&", "&amp;").replace('"', "&quot;").replace("<", "&lt;").replace(">", "&gt;")


def escape_line(text: str) -> str:
    """Escape a path or a description for use inside one of our own lines."""
    return escape_tags(one_line(text))
