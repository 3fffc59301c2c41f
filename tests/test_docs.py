"""Runs the examples in the docs, each page in a fresh copy of the example project."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")])


@pytest.fixture
def shop(repo):
    shutil.copytree(CHECKOUT / "examples/shop", repo.root, dirs_exist_ok=True)
    return repo


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_examples_print_what_the_page_shows(shop, page):
    run_examples(shop, page.read_text())


def run_examples(shop, text):
    """A block marked `file=` is saved first, and `...` stands for any text."""
    for info, content in re.findall(r"^```(\w.*?)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        if "file=" in info:
            shop.write(info.partition("file=")[2], content)
        for example in re.split(r"(?m)^\$ ", content)[1:] if info == "console" else ():
            command, _, expected = example.partition("\n")
            output = subprocess.check_output(command, shell=True, cwd=shop.root, env=shop.env, encoding="utf-8")
            assert re.fullmatch(".*".join(map(re.escape, expected.split("..."))), output, re.DOTALL), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page.read_text()):
        target = page.parent / path
        assert target.exists()
        if anchor:
            assert anchor in [
                title.lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", target.read_text())
            ]


def test_the_demo_shows_rules_silence_a_hold_its_retry_a_compaction_and_a_send_back(shop):
    shop.commit()
    script = (
        "import demo, os, pathlib, sys; demo.Conversation(sys.argv[1], pathlib.Path.cwd(), dict(os.environ)).play()"
    )
    environment = shop.env | {"PYTHONPATH": str(CHECKOUT / "scripts")}
    output = subprocess.check_output(
        [sys.executable, "-c", script, shop.program], cwd=shop.root, env=environment, text=True
    )
    parts = [(part.count("<spec-context"), part.count("[HELD]")) for part in output.split("\n== ")[1:]]
    assert parts[:7] == [(2, 0), (0, 0), (1, 2), (0, 0), (1, 1), (1, 1), (0, 0)]
    assert output.count('<spec-finding file="src/web/banner.js"') == 1
    assert re.findall(r"Stop  \[(.*)\]", output) == ["SENT BACK", "ends"]
    assert shop.json("stats")["sent_back"]["fixed"] == 1
