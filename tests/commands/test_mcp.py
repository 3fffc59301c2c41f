"""`rulecue mcp`."""

import asyncio

import pytest
from mcp import Client, StdioServerParameters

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
