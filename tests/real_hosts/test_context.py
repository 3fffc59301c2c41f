"""Rules that a host loads itself, drops without a compaction, or shares with another hook."""

import json

import pytest

from tests.real_hosts.steps import COMPACT, HELD, agent, edit, prompt, read, shell, step, write

pytestmark = pytest.mark.real_host


def counts_after(lab, host, calls):
    """Make each call in a reply of its own, and count the rule that is named with it."""
    seen = lab.play(host, [*(step(name, call) for name, call in calls.items()), step("end")])
    return {name: seen["end"]["text"].count(f"RULE-{name}.") for name in calls}


def test_claude_code_has_each_of_its_own_rules_once_after_a_read(lab):
    patterns = {"plain": "plain/**", "cat": "cat/*.txt", "head": "head/", "sed": "sed/*.{txt,md}", "grep": "**/grep/**"}
    patterns |= {"piped": "piped/**", "dotted": "./dotted/*", "route": "route/[id]/**", "mirrored": "mirrored/**"}
    for name, pattern in patterns.items():
        lab.repo.rule(name, pattern, folder=".claude/rules")
        lab.repo.write(f"{name}/a.txt")
    lab.repo.write("route/[id]/a.txt")
    lab.repo.write(".cursor/rules/mirrored.mdc", "---\nglobs: mirrored/**\n---\nRULE-mirrored.\n")
    lab.repo.write(
        ".claude/rules/star.md", "---\npaths: **/star/*.txt,**/other/*.txt\ndescription: a: b\n---\nRULE-star.\n"
    )
    lab.repo.write("star/a.txt")
    lab.repo.write("nested/AGENTS.md", "RULE-nested.\n")
    lab.repo.write("nested/a.txt")
    for name, paths in (("flow", "[**/flow/**]"), ("comment", "**/comment/* # why")):
        lab.repo.write(f".claude/rules/{name}.md", f"---\npaths: {paths}\n---\nRULE-{name}.\n")
        lab.repo.write(f"{name}/a.txt")
    for name, memory in (("imported", "@AGENTS.md\n"), ("shadowed", "Something else.\n")):
        lab.repo.write(f"{name}/AGENTS.md", f"RULE-{name}.\n")
        lab.repo.write(f"{name}/CLAUDE.md", memory)
        lab.repo.write(f"{name}/a.txt")
    lab.init("claude")
    read_whole = ("plain", "dotted", "mirrored", "star", "nested", "flow", "comment", "imported", "shadowed")
    calls = {name: read(f"{name}/a.txt") for name in read_whole}
    calls |= {"route": read("route/[id]/a.txt"), "piped": shell("cat piped/a.txt | wc -l")}
    readers = {"cat": "cat", "head": "head -n 5", "sed": "sed -n '1,5p'", "grep": "grep -n old"}
    calls |= {name: shell(f"{reader} {name}/a.txt") for name, reader in readers.items()}
    assert counts_after(lab, "claude", calls) == dict.fromkeys(calls, 1)


def test_copilot_has_each_of_its_own_rules_once_after_a_view(lab):
    patterns = {"plain": "plain/**", "braces": "braces/*.{txt,md}", "listed": "x/**, listed/**", "shell": "shell/**"}
    for name, pattern in patterns.items():
        lab.repo.write(
            f".github/instructions/{name}.instructions.md", f'---\napplyTo: "{pattern}"\n---\nRULE-{name}.\n'
        )
    lab.repo.rule("claude", "claude/**", folder=".claude/rules")
    lab.repo.write("nested/AGENTS.md", "RULE-nested.\n")
    calls = {name: read(f"{name}/a.txt") for name in (*patterns, "claude", "nested")} | {
        "shell": shell("cat shell/a.txt")
    }
    for name in calls:
        lab.repo.write(f"{name}/a.txt")
    lab.init("copilot")
    assert counts_after(lab, "copilot", calls) == dict.fromkeys(calls, 1)


def test_copilot_gets_its_own_rule_from_us_after_a_compaction(lab):
    lab.repo.write(".github/instructions/api.instructions.md", '---\napplyTo: "api/**"\n---\nRULE-api.\n')
    lab.repo.write("api/a.txt")
    lab.init("copilot")
    seen = lab.play(
        "copilot", [step("start", read("api/a.txt")), COMPACT, step("compacted", read("api/a.txt")), step("end")]
    )
    assert [seen[label]["text"].count("RULE-api") for label in ("compacted", "end")] == [0, 1]


@pytest.mark.parametrize("host", ["opencode", "codex", "pi"])
def test_a_nested_agents_file_is_in_the_context_once(lab, host):
    for folder, name in (("top", "above"), ("top/pkg", "start"), ("top/pkg/deep", "deep")):
        lab.repo.write(f"{folder}/AGENTS.md", f"RULE-{name}.\n")
    lab.repo.write("top/pkg/deep/a.txt")
    lab.init(host, options=["--user"])
    seen = lab.play(host, [step("start", read("top/pkg/deep/a.txt")), step("end")], cwd=lab.repo.root / "top/pkg")
    assert [seen["end"]["text"].count(f"RULE-{name}") for name in ("above", "start", "deep")] == [1, 1, 1]


def test_an_attached_file_counts_as_read_and_a_cd_is_followed(lab):
    for name in ("api", "db"):
        lab.repo.rule(name, f"{name}/*.txt")
        lab.repo.write(f"{name}/a.txt")
    lab.init("claude")
    steps = [
        prompt("Look at @api/a.txt please."),
        step("attached", write("api/b.txt"), shell("cd db && cat a.txt")),
        step("end"),
    ]
    seen = lab.play("claude", steps)
    assert seen["attached"]["text"].count("RULE-api") == seen["end"]["text"].count("RULE-db") == 1
    assert "api/b.txt" in seen["end"]["files"]


@pytest.mark.parametrize("host", ["codex", "opencode", "opencode-2"])
def test_rules_come_again_after_an_undo(lab, host):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/a.txt")
    lab.init(host)
    touch = read("api/a.txt")
    seen = lab.play(
        host,
        [prompt("Go on."), step("start", touch), step("sent"), prompt("/undo"), step("undone", touch), step("end")],
    )
    assert [seen[label]["text"].count("RULE-api") for label in ("sent", "undone", "end")] == [1, 0, 1]


def test_rules_come_again_after_claude_code_rewinds_the_code_and_the_conversation(lab):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/a.txt")
    lab.init("claude")
    change = edit("api/a.txt")
    undone = [prompt("Go on."), step("start", change), step("held", change), step("written")]
    again = [prompt("/rewind"), step("rewound", change), step("held again", change), step("end")]
    seen = lab.play("claude", [*undone, *again])
    labels = ("written", "rewound", "held again", "end")
    assert [seen[label]["files"]["api/a.txt"] for label in labels] == ["new\n", "old\n", "old\n", "new\n"]
    assert [seen[label]["text"].count("RULE-api") for label in labels] == [1, 0, 1, 1]


def test_rules_come_again_after_opencode_prunes_them(lab):
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/a.txt")
    lab.init("opencode")
    touch, noise = read("api/a.txt"), [shell(f"head -c 34000 /dev/urandom | base64 -w 100 # {n}") for n in range(10)]
    steps = [step("start", touch), step("sent", *noise), *[prompt("Go on.")] * 3, step("pruned", touch), step("end")]
    seen = lab.play("opencode", steps)
    assert [seen[label]["text"].count("RULE-api") for label in ("sent", "pruned", "end")] == [1, 0, 1]


def test_rules_come_again_after_gemini_cuts_old_results(lab):
    lab.repo.rule("api", "api/**", "A line of the rule.\n" * 300 + "RULE-api.")
    lab.repo.write("api/a.txt")
    lab.init("gemini")
    noise = [step("noise", shell(f"head -c 28000 /dev/urandom | base64 -w 100 # {n}")) for n in range(10)]
    seen = lab.play(
        "gemini", [step("start", shell("cat api/a.txt")), *noise, step("cut", read("api/a.txt")), step("end")]
    )
    assert [seen[label]["text"].count("RULE-api") for label in ("cut", "end")] == [0, 1]


def test_a_denial_that_another_hook_displaces_is_still_owed(lab):
    for name in "abc":
        lab.repo.rule(name, "api/**", "A line of the rule.\n" * 400 + f"RULE-{name}.")
    denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "Not yet."}
    once = f"[ -e ~/denied ] || {{ touch ~/denied; sleep 1; echo '{json.dumps({'hookSpecificOutput': denial})}'; }}"
    other = {"matcher": "Write", "hooks": [{"type": "command", "command": once}]}
    lab.repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [other]}}))
    lab.init("claude")
    seen = lab.play("claude", [*(step(f"try {n}", write("api/new.txt")) for n in range(3)), step("end")])
    assert HELD not in seen["try 1"]["text"]
    last_before_the_write = [look for look in seen.values() if "api/new.txt" not in look["files"]][-1]
    assert [last_before_the_write["text"].count(f"RULE-{name}") for name in "abc"] == [1, 1, 1]
    assert "api/new.txt" in seen["end"]["files"]


def test_gemini_sub_agents_that_run_at_once_each_get_the_rule(lab):
    lab.repo.rule("api", "api/**")
    lab.init("gemini")
    both = agent(step("one", write("api/one.txt")), step("two", write("api/two.txt")))
    lab.play("gemini", [step("start", both, both), step("end")])
    kinds = [event["kind"] for event in lab.repo.json("log")["events"]]
    assert kinds == ["hold", "body"] * 2


TRELLIS_PLUGIN = """\
export default async () => ({
  "tool.execute.after": async (input, output) => { output.output += " OTHER-HOOK" },
})
"""
TRELLIS_SCRIPT = """\
import json
print(json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "OTHER-HOOK"}}))
"""


@pytest.mark.parametrize("host", ["claude", "codex", "opencode"])
def test_a_trellis_hook_runs_only_where_rulecue_is_missing(lab, host):
    """The scripts are stand-ins with Trellis's file names."""
    lab.repo.rule("api", "api/**")
    lab.repo.write("api/a.txt")
    lab.repo.write(".opencode/plugins/inject-spec-context.js", TRELLIS_PLUGIN)
    lab.repo.write("hooks/inject-spec-context.py", TRELLIS_SCRIPT)
    hooks = {"PostToolUse": [{"hooks": [{"type": "command", "command": "python3 hooks/inject-spec-context.py"}]}]}
    for path in (".claude/settings.json", ".codex/hooks.json"):
        lab.repo.write(path, json.dumps({"hooks": hooks}))
    lab.init(host)

    def sources():
        text = lab.play(host, [step("start", read("api/a.txt")), step("end")])["end"]["text"]
        return text.count("RULE-api"), text.count("OTHER-HOOK")

    assert sources() == (1, 0)
    lab.remove_rulecue()
    assert sources() == (0, 1)
