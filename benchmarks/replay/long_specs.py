"""Makes up a project with long specs, and a history for it, in the form that `projects` takes.

Public repositories have few long rules with sections of do's and don'ts. This one has the shape of a project that
does: specs of 2 to 197 KB, two or three to a commit, each with 3 to 11 KB of rule sections near its end.
"""

from __future__ import annotations

import random
from typing import Any

SIZES_KB = (2, 6, 14, 18, 22, 28, 35, 41, 55, 69, 82, 98, 197)
RULE_HEADINGS = ("Forbidden patterns", "Common mistakes", "DO", "DON'T", "Anti-patterns", "常见错误")
_WORDS = (
    "the a each every request reply cache entry field value record batch worker queue schema version path option "
    "reads writes keeps returns checks holds maps builds skips after before when unless with without from into"
)


class _Writer:
    def __init__(self, chance: random.Random, files: list[str]) -> None:
        self.chance = chance
        self.files = files
        self.serial = 0

    def line(self, mention_rate: float) -> str:
        self.serial += 1
        words = self.chance.choices(_WORDS.split(), k=self.chance.randint(8, 16))
        if self.chance.random() < mention_rate:
            # A few files are named often, and most seldom.
            file = self.chance.choices(self.files, [1 / rank for rank in range(1, len(self.files) + 1)])[0]
            words.insert(3, f"`{self.chance.choice([file, file.rpartition('/')[2]])}`")
        return f"{' '.join(words).capitalize()} ({self.serial})."

    def block(self, rate: float) -> str:
        kind = self.chance.choice(["paragraph", "paragraph", "list", "table", "code"])
        lines = [self.line(rate) for _ in range(self.chance.randint(2, 5 if kind == "paragraph" else 12))]
        if kind == "list":
            return "\n".join(f"- {line}" for line in lines)
        if kind == "table":
            return "| Case | Result |\n| --- | --- |\n" + "\n".join(f"| {n} | {line} |" for n, line in enumerate(lines))
        return "\n".join(["```ts", *(f"// {line}" for line in lines), "```"] if kind == "code" else lines)

    def section(self, heading: str, size: int, rate: float) -> str:
        text = f"## {heading}\n\n"
        while len(text) < size:
            if self.chance.random() < 0.3:
                text += f"### Part {self.serial}\n\n"
            text += self.block(rate) + "\n\n"
        return text

    def spec(self, name: str, size: int) -> str:
        rules = min(self.chance.randint(3000, 11_000), size // 2)
        text = f"# {name}\n\n" + self.section("Overview", min(1500, size // 4), 0.3)
        while len(text) < size - rules:
            heading = self.chance.choice(["Design", "Contracts", "Validation rules", "Scenario", "Tests required"])
            text += self.section(f"{heading} {self.serial}", self.chance.randint(800, 5000), 0.1)
        headings = self.chance.sample(RULE_HEADINGS, 3)
        text += "".join(self.section(heading, rules // 3 - 300, 0.1) for heading in headings)
        return text + self.section("See also", 200, 0.1)


def project(seed: int = 0, commits: int = 200) -> dict[str, Any]:
    chance = random.Random(seed)
    areas = [[f"src/area{area}/unit-{area}-{number}.ts" for number in range(10)] for area in range(len(SIZES_KB) - 1)]
    everything = [file for files in areas for file in files]
    sizes = chance.sample(SIZES_KB, len(SIZES_KB))
    # Each area has a spec, a quarter of its files fall under its neighbour's too, and one spec governs them all.
    governed = [files + areas[area - 1][::4] for area, files in enumerate(areas)] + [everything]
    rules = {}
    for number, (size, files) in enumerate(zip(sizes, governed, strict=True)):
        paths = ["src/**"] if files is everything else [f"src/area{number}/**", *files[10:]]
        body = _Writer(chance, chance.sample(files, len(files))).spec(f"Spec {number}", size * 1000)
        rules[f".trellis/spec/spec-{number}.md"] = f"---\npaths: [{', '.join(paths)}]\n---\n{body}"
    history = [
        [
            [chance.choice("MMMMMMA"), file]
            for file in chance.sample(chance.choice(areas), chance.choice([1, 1, 2, 2, 3, 4, 6, 8]))
        ]
        for _ in range(commits)
    ]
    return {"rules": rules, "tracked": everything, "commits": history}
