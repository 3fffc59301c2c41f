"""The page that `rulecue coverage --html` writes, in headless Chromium."""

import os
import re

import pytest

from tests.real_hosts.browser import Browser
from tests.support.samples import LONG

pytestmark = pytest.mark.real_host
MARKUP = "<img src=x onerror=document.title='broken'>"
IN_SIGHT = """{
    const box = it.getBoundingClientRect();
    return it.contains(document.elementFromPoint(box.left + 6, box.top + 6));
}"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def visit(repo, browser, tmp_path):
    """Makes the page afresh, and opens it."""

    def visit(address="", **options):
        repo.run("coverage", "--html", tmp_path / "map.html")
        browser.open((tmp_path / "map.html").as_uri() + address, **options)

    browser.errors.clear()
    yield visit
    assert browser.errors == []


@pytest.fixture
def shop(repo):
    repo.write(".gitignore", ".*\n")
    repo.rule("api", "src/api/**", description="Handlers")
    repo.rule("tests", "**/*.test.ts")
    repo.rule("db", "src/db/**", LONG)
    for path in ("src/api/users.ts", "src/api/users.test.ts", "src/db/pool.ts", "src/web/cart.test.ts", "docs/a.md"):
        repo.write(path)


def write_many(repo, folder, number):
    for each in range(number):
        repo.write(f"{folder}/file-{each:04}.ts")


def test_one_can_click_through_to_a_file_s_rules_and_names_stay_text(repo, browser, visit, tmp_path):
    repo.rule(MARKUP, "src/**", description="</script><!-- $data & \u2028 done")
    repo.write(f"src/{MARKUP}/{MARKUP}.ts")
    repo.write("src/__proto__")
    visit()
    assert not re.search(r"https?:|<link|<img", (tmp_path / "map.html").read_text())
    for name in ("src/", f"{MARKUP}/", f"{MARKUP}.ts"):
        browser.click("#map a", name)
    assert browser.each("#rules .name") == [f".trellis/spec/{MARKUP}.md"]
    assert browser.each("#rules small") == [f"{len(MARKUP) + 6} characters · </script><!-- $data & \u2028 done"]
    assert browser.value("[document.images.length, document.title]") == [
        0,
        f"Rule coverage: repo/src/{MARKUP}/{MARKUP}.ts",
    ]


@pytest.mark.parametrize(
    "name", ["db", "a b+c&d?rule=%20#[é]", os.fsdecode(b"latin-\xe9")], ids=["plain", "odd", "bytes"]
)
def test_a_link_leads_to_the_same_place_in_a_page_made_later(repo, browser, visit, name):
    repo.write(f"packages/{name}/schema.ts")
    visit("#packages")
    browser.click("#contents a")
    address, place = browser.value("location.hash"), browser.each("#trail")
    repo.write("another/first.ts")
    visit(address)
    assert browser.each("#trail") == place
    assert browser.each("#contents .name") == ["schema.ts"]


@pytest.mark.usefixtures("shop")
def test_a_link_to_what_is_gone_says_so_and_shows_the_nearest_folder(browser, visit):
    visit("#src/api/gone/%zz.ts")
    assert browser.each("#trail") == ["repo / src / api / "]
    assert "no src/api/gone/%zz.ts" in browser.each("#notice")[0]


@pytest.mark.usefixtures("shop")
def test_a_rule_s_files_are_lit_and_listed(browser, visit):
    visit("#src/api/users.test.ts")
    browser.click("#rules a", ".trellis/spec/tests.md")
    files = ["src/api/users.test.ts", "src/web/cart.test.ts"]
    assert browser.each("#files .name") == files
    assert sorted(browser.each("#map a:has(.lit)", "it.dataset.path")) == files
    browser.click("#facts a", "Show all rules")
    assert browser.each("#map .lit") == []


def test_a_file_for_which_sections_are_chosen_is_overloaded(repo, browser, visit):
    repo.config(hold=True, max_hold_chars=28000, max_spec_chars=9400)
    repo.rule("long", "src/**", LONG[:20000])
    repo.write("src/a.ts")
    visit("#src/a.ts")
    assert browser.each("#map a:has(.overloaded)", "it.dataset.path") == ["src/a.ts"]
    assert browser.each("#facts")[0].startswith("overloaded")
    assert browser.each("#rules small")[0].startswith("sections are chosen")
    browser.click("#trail a", "src")
    assert browser.each("#rules small")[0].startswith("1 file · not whole for 1")


@pytest.mark.parametrize("size", [(1280, 800), (400, 700)], ids=["desk", "phone"])
def test_a_file_far_down_the_contents_shows_its_rules_and_keeps_its_place(repo, browser, visit, size):
    repo.rule("all", "big/**")
    write_many(repo, "big", 600)
    visit("#big", size=size)
    browser.click("#contents a", "file-0590")
    assert browser.each("#details-title") == ["1 rule for file-0590.ts"]
    assert browser.each("#rules a, #contents [aria-current]", IN_SIGHT) == [True, True]


def test_the_keyboard_reaches_the_contents_at_once_and_leaves_them_in_one_press(repo, browser, visit):
    repo.rule("all", "big/**")
    write_many(repo, "big", 600)
    visit("#big")
    focus = "[document.activeElement.closest('[id]').id, document.activeElement.querySelector('.name')?.textContent]"
    # The search, the trail and the legend's one count come first.
    for key in ("Tab", "Tab", "Tab", "Tab", "ArrowDown", "Enter"):
        browser.press(key)
    assert browser.value(focus) == ["contents", "file-0001.ts"]
    assert browser.value("location.hash") == "#big/file-0001.ts"
    browser.press("Tab")
    assert browser.value(focus) == ["rules", ".trellis/spec/all.md"]
    browser.press("Enter")
    assert browser.value(focus) == ["files", "big/file-0000.ts"]


def test_a_very_long_list_comes_in_parts(repo, browser, visit):
    write_many(repo, "big", 1002)
    visit("#big")
    browser.click("#contents button", "Show more (2 left)")
    assert len(browser.each("#contents a")) == 1002


@pytest.mark.usefixtures("shop")
def test_search_finds_files_folders_and_rules(browser, visit):
    visit("#docs")
    browser.click("#search")
    browser.type("API")
    found = ["src/api/", "src/api/users.ts", ".trellis/spec/api.md", "src/api/users.test.ts"]
    assert browser.each("#contents .name") == found
    browser.type(" test")
    browser.press("Enter")
    assert browser.each("#details-title") == ["2 rules for users.test.ts"]
    assert browser.each("#contents .name") == ["users.test.ts", "users.ts"]


@pytest.mark.usefixtures("shop")
def test_the_heaviest_and_the_barest_are_ranked_with_counts(repo, browser, visit):
    write_many(repo, "tools/deep/er", 3)
    repo.write("src/web/cart.ts")
    visit()
    size = f"{len(LONG.strip()):,} characters"
    assert browser.each("#heaviest-files a")[0] == f"src/db/pool.ts{size} · 1 rule · overloaded"
    assert browser.each("#heaviest-rules a")[0] == f".trellis/spec/db.md{size} · 1 file"
    assert browser.each("#bare-folders a") == [
        "tools/3 files with no rule",
        "docs/1 file with no rule",
        "src/web/1 file directly in it with no rule",
    ]


@pytest.mark.usefixtures("shop")
def test_in_forced_colours_states_are_in_words_and_each_looks_different(browser, visit):
    visit(media={"forced-colors": "active"})
    assert browser.each("#contents small") == ["3 governed, 1 overloaded", "1 no rule"]
    assert {"governed", "overloaded", "1 no rule"} <= set(browser.each("#map small"))
    look = "getComputedStyle(it).backgroundColor + getComputedStyle(it).backgroundImage"
    assert len(set(browser.each("body, #legend .bands span", look))) == 5
    assert all(browser.each("#map .bands span, #legend .bands span", "it.offsetWidth * it.offsetHeight"))


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_rule_stands_out_from_the_page(browser, visit, scheme):
    def luminance(colour):
        """As WCAG defines it, for channels above its dark threshold."""
        red, green, blue = (((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour))
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    visit(media={"prefers-color-scheme": scheme})
    darker, lighter = sorted(map(luminance, browser.each("body, #map .none", "getComputedStyle(it).backgroundColor")))
    assert (lighter + 0.05) / (darker + 0.05) >= 3


def test_a_project_with_no_files_has_a_page(browser, visit):
    visit()
    assert browser.each("#contents li") == ["No files."]


def go_back(browser):
    browser.value("new Promise((done) => { addEventListener('popstate', () => setTimeout(done)); history.back(); })")


def test_a_file_s_rules_open_at_the_top_after_another_list_was_scrolled(repo, browser, visit):
    for number in range(30):
        repo.rule(f"rule-{number:02}", "src/**")
    repo.write("src/a.ts")
    visit("#src")
    assert browser.each("#rules", "(it.scrollTop = it.scrollHeight, it.scrollTop > 0)") == [True]
    browser.click("#contents a", "a.ts")
    assert browser.each("#rules", "it.scrollTop") == [0]
    assert browser.each("#rules a", IN_SIGHT)[0]


def test_a_key_in_the_search_draws_few_rows_and_the_rest_can_be_had(repo, browser, visit):
    write_many(repo, "big", 600)
    visit()
    browser.click("#search")
    browser.type("big/f")
    assert browser.each("#contents-title") == ["600 results in the whole project"]
    assert len(browser.each("#contents a")) == 30
    browser.click("#contents button", "Show more (570 left)")
    assert len(browser.each("#contents a")) == 600


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize(
    "typed",
    [
        "/home/ann/My Work/src/shop/src/api/users.ts",
        "src/api/users.ts:12",
        "users.ts:12:7",
        "C:\\shop\\src\\api\\users.ts:12",
        "~/shop/src/api/users.ts#L12",
    ],
)
def test_search_takes_a_path_as_an_editor_or_a_compiler_gives_it(browser, visit, typed):
    visit()
    browser.click("#search")
    browser.type(typed)
    assert browser.each("#contents .name") == ["src/api/users.ts"]


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize("start", ["", "#src/api/users.ts"], ids=["elsewhere", "at the result"])
def test_back_returns_to_the_results(browser, visit, start):
    visit(start)
    browser.click("#search")
    browser.type("users")
    browser.click("#contents a", "src/api/users.ts")
    assert browser.each("#search", "it.value") == [""]
    go_back(browser)
    assert browser.each("#search", "it.value") == ["users"]
    assert browser.each("#contents .name") == ["src/api/users.ts", "src/api/users.test.ts"]


@pytest.mark.usefixtures("shop")
def test_a_count_in_the_legend_lists_its_files(browser, visit):
    visit()
    browser.click("#legend a", "1 overloaded")
    assert browser.each("#contents .name") == ["src/db/pool.ts"]
    browser.click("#legend a", "1 overloaded")
    assert browser.each("#contents .name") == ["src/", "docs/"]
    visit("#src?rule=.trellis/spec/tests.md")
    browser.click("#legend a", "2 not under")
    assert browser.each("#contents .name") == ["api/users.ts", "db/pool.ts"]


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize("start", ["#contents", "#bare-folders"])
def test_a_folder_opened_by_keyboard_on_a_phone_has_its_name_and_the_focus_in_view(repo, browser, visit, start):
    write_many(repo, "tools", 40)
    visit(size=(380, 640))
    browser.value(f"document.querySelector('{start} a').focus(); scrollBy(0, 150)")
    browser.press("Enter")
    assert browser.each("#trail") == ["repo / tools / "]
    assert browser.each("#trail, :focus", IN_SIGHT) == [True, True]
