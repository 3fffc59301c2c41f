"""`rulecue mcp`."""

import asyncio

import pytest
from mcp import Client, StdioServerParameters

from rulecue.commands.mcp import rules_for

pytestmark = pytest.mark.usefixtures("small_project")


def test_the_sdk_s_client_gets_rules_over_mcp(repo):
    async def ask():
        async with Client(
            StdioServerParameters(command=str(repo.program), args=["mcp"], cwd=repo.root, env=repo.env)
        ) as client:
            (tool,) = (await client.list_tools()).tools
            first = await client.call_tool(
                tool.name, {"paths": ["src/api/new.ts", "src/api/users.ts", "src/db/pool.ts"]}
            )
            repo.rule("db", "src/db/**")
            second = await client.call_tool(tool.name, {"paths": ["src/db/pool.ts"]})
            return [result.content[0].text for result in (first, second)]

    first, second = asyncio.run(ask())
    assert first.count("RULE-") == first.count("RULE-api.") == 1
    assert second.count("RULE-") == second.count("RULE-db.") == 1


def test_without_the_extra_mcp_says_how_to_install_it(repo, tmp_path):
    (tmp_path / "mcp.py").write_text("raise ImportError")
    assert "rulecue[mcp]" in repo.run("mcp", env={"PYTHONPATH": str(tmp_path)}, status=1).stderr


def test_neither_mcp_nor_match_shows_directives(repo, monkeypatch):
    repo.rule("api", "src/api/**", "<!-- rulecue: first -->\n- Log it.\n  <!-- rulecue: forbid: print -->\n- Test it.")
    monkeypatch.chdir(repo.root)
    in_json = repo.json("match", "--bodies", "src/api/users.ts")[0]["matches"][0]["body"]
    assert in_json == "- Log it.\n- Test it."
    for text in (rules_for(["src/api/users.ts"]), repo.run("match", "--bodies", "src/api/users.ts").stdout):
        assert text.strip().split("\n")[1:-1] == in_json.split("\n")
