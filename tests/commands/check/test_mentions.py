"""The paths that a rule's text names."""

import pytest

from rulecue.commands.check.mentions import mentions


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (
            "See src/a.ts, `src/b.ts:12`, `src/c.rs::run` and `src/d.ts#L3`.",
            ["src/a.ts", "src/b.ts", "src/c.rs", "src/d.ts"],
        ),
        ("[One](../my%20notes.md#top), [two](mdc:src/(shop)/a.ts)", ["../my notes.md", "src/(shop)/a.ts"]),
        ("`src/<name>/a.ts`, `lib/**/*.ts`, `rg todo app/`", ["src/", "lib/", "app/"]),
        ("`app/[...slug]/page.tsx` and `app/.../page.tsx`", ["app/[...slug]/page.tsx", "app/"]),
        ("见src/a.ts文件", ["src/a.ts"]),
        ("https://example.com/a/b.ts [c](https://example.com/c.md) <!-- src/d.ts -->\n```ts\nsrc/e.ts\n```", []),
    ],
)
def test_paths_are_found_however_they_are_written(text, paths):
    assert [each.name for each in mentions(text) if each.is_path] == paths
