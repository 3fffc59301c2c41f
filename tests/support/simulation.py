"""An agent played through the pipeline in this process, for tests that need thousands of events."""

import re
import tempfile
from pathlib import Path

from rulecue import hosts
from rulecue.hook.simulation import SimulatedAgent
from rulecue.rules.library import Library
from tests.support.answers import Answer


class Simulation:
    """`rules` maps names to texts. Each governs every file, and they rank in the order given."""

    def __init__(self, rules, settings, host="opencode"):
        self.root = Path(tempfile.mkdtemp(dir=Path.home()))
        for rank, (name, text) in enumerate(rules.items()):
            file = self.root / f".trellis/spec/{rank}/{name}.md"
            file.parent.mkdir(parents=True)
            file.write_text(f"---\npaths: '**'\n---\n{text}\n", encoding="utf-8")
        self.agent = SimulatedAgent(Library([str(self.root)], overrides=settings), hosts.get(host))

    def read(self, file="src/a.ts", *, now=0.0):
        self.agent.set_clock(now)
        return _joined(self.agent.read(str(self.root / file)))

    def write(self, file="src/a.ts", change=""):
        return _joined(self.agent.write(str(self.root / file), change))

    def boundary(self):
        return _joined(self.agent.boundary())


def _joined(answers):
    return sum((Answer(answer.context, answer.denial) for answer in answers), Answer())


def names(text):
    """The rules that have a block in this text."""
    return re.findall(r'<spec-context [^>]*spec="[^"]*?([^"/]+)\.md"', text)
