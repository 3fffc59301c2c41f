"""The files that a prompt attaches with `@path`."""

from __future__ import annotations

import os
import re

from rulecue.touches.model import absolute

_MAX_MENTIONS = 500


def files(prompt: str, cwd: str) -> list[str]:
    paths = []
    for quoted, bare in re.findall(r'(?<!\S)@(?:"([^"\n]{1,4096})"|(\S{1,4096}))', prompt)[:_MAX_MENTIONS]:
        written = quoted or bare
        if written.startswith("~/"):
            written = os.path.expanduser(written)
        # A mention may carry a line range, or end a sentence.
        for path in (written, written.partition("#")[0].rstrip(".,;:!?)'\"，。")):
            file = absolute(path, cwd)
            if file and os.path.isfile(file):
                paths.append(file)
                break
    return paths
