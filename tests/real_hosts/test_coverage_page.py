"""The page that `rulecue coverage --html` writes, in headless Chromium."""

import html
import json
import os
import re
import subprocess

import pytest

from tests.real_hosts.conftest import isolation

pytestmark = pytest.mark.real_host
MARKUP = "<img src=x onerror=document.title='broken'>"
CLICKS = """<script>
const settle = () => new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
const texts = (selector) => [...document.querySelectorAll(selector)].map((item) => item.firstChild.textContent);
(async () => {
  const tiles = [];
  for (const name of NAMES) {
    const all = [...document.querySelectorAll("#map a[data-depth='0']")];
    tiles.push(all.filter((tile) => tile.offsetWidth > 10 && tile.offsetHeight > 10).map((tile) => tile.title).sort());
    all.find((tile) => tile.title === name).click();
    await settle();
  }
  const [rules, about] = [texts("#rules li"), texts("#rules small")];
  const seen = { tiles, rules, about, images: document.images.length, title: document.title };
  document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
})();
</script>"""


def test_one_can_click_through_to_a_file_s_rules_and_names_stay_text(repo, tmp_path):
    repo.rule(MARKUP, "src/**", description="</script><!-- & \u2028 done")
    repo.write(f"src/{MARKUP}/{MARKUP}.ts")
    repo.write("src/__proto__")
    repo.run("coverage", "--html", tmp_path / "map.html")
    page = (tmp_path / "map.html").read_text()
    assert not re.search(r"https?:|<link|<img", page)
    (tmp_path / "map.html").write_text(
        page + CLICKS.replace("NAMES", json.dumps(["src/", f"{MARKUP}/", f"{MARKUP}.ts"]))
    )

    flags = (
        "--headless --disable-gpu --no-first-run --disable-background-networking --virtual-time-budget=5000 --dump-dom"
    )
    command = [
        *isolation(),
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path}/profile",
        "--window-size=1200,800",
    ]
    command += ["--no-sandbox"] * (os.geteuid() == 0 or bool(isolation()))
    dom = subprocess.check_output([*command, (tmp_path / "map.html").as_uri()], env=repo.env, text=True, timeout=120)
    assert json.loads(html.unescape(dom.split("SEEN")[1])) == {
        "tiles": [[".trellis/", "src/"], [f"{MARKUP}/", "__proto__"], [f"{MARKUP}.ts"]],
        "rules": [f".trellis/spec/{MARKUP}.md"],
        "about": [f"{len(MARKUP) + 6} characters · </script><!-- & \u2028 done"],
        "images": 0,
        "title": "Rule coverage: repo",
    }
