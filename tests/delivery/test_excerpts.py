"""How a rule is cut: its outline, its pages and its budget."""

import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rulecue.core.text import utf16_length
from rulecue.rules.parse import markdown
from rulecue.rules.text import headings
from rulecue.rules.text.body import MAY_STATE_RULES, PLAIN, STATES_RULES
from tests.support.agents import Agent
from tests.support.repo import INIT_SETTINGS
from tests.support.simulation import Simulation, names


def section(title, name, lines=30):
    return (
        f"## {title}\n\n"
        + "".join(f"- {name} point {number} is about nothing much at all.\n" for number in range(lines))
        + "\n"
    )


def background(count, start=0):
    return "".join(section(f"Background {number}", f"filler{number}") for number in range(start, start + count))


def pages(text, settings=INIT_SETTINGS, events=6, file="src/a.ts", change=""):
    agent = Simulation({"long": text.strip()}, settings | {"hold": False})
    return [page for _ in range(events) if (page := agent.write(file, change).context)]


def test_the_first_page_has_an_outline_the_rule_sections_and_what_names_the_file(repo):
    body = "# Spec\n\n" + background(20) + "## Files\n\nIn `a.ts` the order matters.\n\n" + background(20, 20)
    rule = repo.rule("long", "src/**", body + section("Common mistakes", "mistake"))
    page = Agent(repo).read("src/a.ts").context
    start, end = map(int, re.search(r"(\d+)-(\d+) Common mistakes", page).groups())
    assert rule.read_text().split("\n")[start - 1 : end] == section("Common mistakes", "mistake").strip().split("\n")
    assert section("Common mistakes", "mistake").strip() in page
    assert page.index("filler0 point 0") < page.index("## Files\n\nIn `a.ts`") < page.index("## Common mistakes")
    assert 9000 < utf16_length(page) <= 9500
    assert page == Agent(repo, session="two").read("src/a.ts").context


def test_no_more_than_max_pages_are_sent():
    assert len(pages(section("Forbidden", "no", 2000))) == INIT_SETTINGS["max_pages"]


def test_a_section_that_shares_a_rare_identifier_with_the_edit_is_chosen():
    text = (
        background(30)
        + "## Retries\n\nCall `withBackoff` around it. "
        + "It waits longer each time. " * 20
        + "\n\n"
        + background(5, 30)
    )
    assert "withBackoff" in pages(text, change="await withBackoff(send)")[0]
    assert "withBackoff" not in "".join(pages(text, change="await send()"))


@pytest.mark.parametrize(
    ("weight", "titles"),
    [
        (
            STATES_RULES,
            "Do|DO:|✅ Do|3. Don't|DON’T|Do's and Don'ts|**Do not**|Forbidden Patterns|Mandatory checks|Pitfalls",
        ),
        (
            STATES_RULES,
            "Mandatory checks|Common Mistakes|Anti-patterns|What NOT to do|常见错误|禁止模式|必须遵守|反模式",
        ),
        (STATES_RULES, "禁止事項|やってはいけないこと|よくある間違い|アンチパターン|注意事項|NGパターン|必須ルール"),
        (STATES_RULES, "금지 사항|하지 말아야 할 것|흔한 실수|안티패턴|주의사항|필수 규칙|절대 하지 마세요"),
        (STATES_RULES, "Запрещено|Частые ошибки|Чего не делать|Антипаттерны|Обязательные правила|Что нельзя"),
        (STATES_RULES, "Verboten|Häufige Fehler|Zu vermeiden|Fallstricke|Nicht erlaubt|Verbindliche Regeln"),
        (STATES_RULES, "Interdit|À éviter|À ne pas faire|Erreurs courantes|Pièges|Règles obligatoires"),
        (STATES_RULES, "Prohibido|Errores comunes|Qué no hacer|Antipatrones|Reglas obligatorias|Qué evitar"),
        (STATES_RULES, "Proibido|Erros comuns|O que não fazer|Armadilhas|Regras obrigatórias|Antipadrões"),
        (
            MAY_STATE_RULES,
            "命名規則|코딩 규칙|Правила именования|Namenskonventionen|Règles de nommage",
        ),
        (PLAIN, "背景|概要|배경|개요|Обзор|Обработка ошибок|Überblick|Fehlerbehandlung|Aperçu|Resumen|Visão geral"),
        (MAY_STATE_RULES, "Naming rules|Conventions|Wrong vs Correct|Reglas de estilo|Convenções|编码规范"),
        (PLAIN, "Docker|Domain model|What does it do|How do I test|Overview|概述"),
    ],
)
def test_headings(weight, titles):
    assert {title: headings.kind_of(title) for title in titles.split("|")} == dict.fromkeys(titles.split("|"), weight)


def test_an_author_overrules_the_guess():
    text = background(20) + section("Forbidden", "no", 300)
    text += "## Glossary\n<!-- rulecue: first -->\nALWAYS-FIRST\n\n"
    text += "## Don't\n\n<!-- rulecue: paths: db/**, *.sql -->\n\nONLY-DB\n\n### More\n\nONLY-DB too\n"
    for_source, for_db = pages(text), pages(text, file="db/a.ts")
    assert "ALWAYS-FIRST" in for_source[0] and "ONLY-DB" not in "".join(for_source)
    assert for_db[0].count("ONLY-DB") == 2 and "<!--" not in for_db[0]


def test_a_piece_of_a_table_keeps_its_header_and_of_code_its_fence():
    rows = "".join(f"| row {number} | {'`a.ts`' if number == 700 else 'other'} |\n" for number in range(800))
    code = "".join(f"# comment {number} {'a.ts' * (number == 700)}\n" for number in range(800))
    page = "".join(
        pages(f"{background(20)}## Table\n\n| Name | File |\n|---|---|\n{rows}\n## Code\n\n```sh\n{code}```\n")
    )
    assert re.search(r"given\]\n\n\| Name \| File \|\n\|---\|---\|\n(\| row .*\n)*\| row 700 ", page)
    assert re.search(r"given\]\n\n```sh\n(# comment.*\n)*# comment 700 a.ts\n(# comment.*\n)*```", page)


def test_a_long_rule_does_not_starve_short_ones_or_another_long_one():
    rules = {name: section("Forbidden", name, 600) for name in ("one", "two")}
    rules |= {f"short{number}": f"SHORT-{number} " * 60 for number in range(3)}
    agent = Simulation(rules, {})
    events = [names(agent.read().context) for _ in range(3)]
    assert events[0] == ["one", "short0", "short1", "short2"]
    assert "two" in events[1]


def test_a_file_is_held_once_and_another_file_for_what_is_left():
    rules = {f"r{number}": section("Forbidden", f"r{number}", 600) for number in range(5)}
    agent = Simulation(rules, INIT_SETTINGS | {"max_whole_chars": 0})
    assert set(re.findall(r"r(\d)\.md", agent.write().denial)) == set("01234")
    for _ in range(2):
        agent.boundary()
        again = agent.write()
        assert again.context and not again.denial
    agent.boundary()
    assert "r4 point" in agent.write("src/other.ts").denial


def test_rules_of_one_long_line_do_not_wait_for_each_other():
    agent = Simulation({name: name * 9220 for name in "abc"}, {})
    sent = "".join(agent.read().context for _ in range(8))
    assert [sum(map(len, re.findall(f"(?m)^{name}+$", sent))) for name in "abc"] == [9220] * 3


def test_the_window_is_fixed_and_a_ticket_claims_no_more_than_was_sent():
    rules = {"short": "Text.", "long": background(30)}
    agent = Simulation(rules, {})
    texts = [agent.read(now=now).context for now in (0, 2000, 2700, 5000, 5400)]
    assert [text.count("<spec-ticket") for text in texts] == [0, 0, 2, 0, 2]
    assert re.findall(r"unchanged\. (.*) given", texts[2]) == ["It was", "Parts of it were"]
    never = Simulation(rules, {"refresh_window_seconds": 0})
    assert [bool(never.read(now=now).context) for now in (0, 1e9)] == [True, False]


def random_rule(chance, name):
    """Every line of text starts and ends with a number of its own."""
    serial = iter(range(10**6))

    def line():
        number = next(serial)
        words = chance.choice(["word ", "规则", "😀", "a.ts ", "must "]) * chance.randint(1, 25)
        return f"[{name}{number}] {words}[/{number}]"

    def block():
        lines = [line() for _ in range(chance.choice([1, 2, 5, 40]))]
        return chance.choice(
            [
                "\n".join(lines),
                "\n".join(f"{'  ' * chance.randint(0, 1)}- {each}" for each in lines),
                "| a | b |\n|---|---|\n" + "\n".join(f"| {each} | x |" for each in lines),
                "```py\n" + "\n".join(f"# {each}" for each in lines) + "\n```",
                "#" * chance.randint(1, 4)
                + " "
                + chance.choice(["Don't", "Rules", "Notes", "a.ts"])
                + f"\n\n{lines[0]}",
            ]
        )

    return "\n\n".join(block() for _ in range(chance.choice([1, 4, 15, 60])))


def may_lead_in(rule, mark):
    """Whether a line is an item with another nested in it, or a paragraph's with no heading or paragraph next."""
    block = next(block for block in rule.split("\n\n") if mark in block)
    after = rule.partition(mark)[2]
    if block.lstrip().startswith("- "):
        return bool(re.match(r".*\n+  - ", after))
    return block.startswith("[") and bool(re.match(r"(?:.+\n)+\n(?: *- |```|\|)", after))


@pytest.mark.parametrize("seed", range(150))
def test_no_event_exceeds_its_budget_and_no_line_is_cut_or_sent_twice(seed):
    chance = random.Random(seed)
    settings = {
        "max_total_chars": chance.choice([700, 2000, 9500]),
        "max_spec_chars": chance.choice([0, 1000, 3000, 9400]),
        "max_hold_chars": chance.choice([900, 9500, 28_000]),
        "max_pages": chance.choice([1, 3, 50]),
        "max_whole_chars": chance.choice([0, 0, 5000, 40_000]),
    }
    rules = {name: random_rule(chance, name) for name in "abcde"[: chance.randint(1, 5)]}
    agent, sent = Simulation(rules, settings), ""
    for _ in range(14):
        touch = agent.write if chance.random() < 0.4 else agent.read
        reply = touch(chance.choice(["src/a.ts", "b.ts"]))
        text = reply.denial + reply.context
        assert utf16_length(text) <= settings["max_hold_chars" if reply.denial else "max_total_chars"]
        for inside in re.findall(r"<spec-context [^>]*>\n(.*?)\n</spec-context>", text, re.DOTALL):
            assert utf16_length(inside) <= (settings["max_spec_chars"] or 28_000)
            assert inside.count("```") % 2 == 0
        sent += text
        if chance.random() < 0.7:
            agent.boundary()
    lines = re.findall(r"\[([a-e])(\d+)\](.*)", sent)
    # What leads into a list comes with each part of the list.
    repeated = [
        f"[{name}{number}]" for (name, number), times in Counter(line[:2] for line in lines).items() if times > 1
    ]
    assert all(may_lead_in(rules[mark[1]], mark) for mark in repeated)
    assert all(f"[/{number}]" in rest for _, number, rest in lines)
    assert all(f"/{name}.md" in sent for name in rules)
    if not settings["max_whole_chars"] and settings["max_total_chars"] > 700:
        for _ in range(400):
            if not (more := agent.read().context):
                break
            sent += more
        assert set(re.findall(r"\[([a-e])\d+\]", sent)) == set(rules)


MARKDOWN = [
    "# A",
    "## B ##",
    "#c",
    "text",
    "",
    "",
    "===",
    "---",
    "```",
    "```py",
    "````",
    "~~~",
    "    # code",
    "<!--",
    "-->",
    "***",
]


@given(st.lists(st.sampled_from(MARKDOWN), max_size=14))
def test_headings_are_where_markdown_it_finds_them(lines):
    expected = [token.map[1] for token in MarkdownIt().parse("\n".join(lines)) if token.type == "heading_open"]
    assert [block.end for block in markdown.scan(lines) if block.kind == markdown.HEADING] == expected
