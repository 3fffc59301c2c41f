"""A place in a text, from which each shell's scanner reads on."""

from __future__ import annotations

from rulecue.touches.programs import Budget


class TextReader:
    def __init__(self, text: str, tokens: Budget) -> None:
        self.text = text
        self.at = 0
        # Shared with the scanners of nested texts.
        self.tokens = tokens

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def take(self, token: str) -> bool:
        if not self.text.startswith(token, self.at):
            return False
        self.at += len(token)
        return True
