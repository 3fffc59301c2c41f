"""What Cursor's hook runner does differently from the other hosts."""

import json

import pytest

from rulecue import hosts
from tests.support.agents import Agent


@pytest.fixture
def cursor(repo):
    repo.rule("api", "src/**")
    repo.write("src/a.ts")
    return Agent(repo, "cursor")


@pytest.mark.parametrize(("failure", "is_sent"), [("error", True), ("permission_denied", False)])
def test_a_command_that_fails_brings_its_rules_unless_it_was_denied(repo, cursor, failure, is_sent):
    call = cursor.tool("shell", "cat src/a.ts; false")
    payload = cursor.payload("after", *call, hook_event_name="postToolUseFailure", failure_type=failure)
    output = json.loads(repo.run("hook", "cursor", stdin=json.dumps(payload).encode()).stdout)
    assert ("RULE-api" in output.get("additional_context", "")) == is_sent


@pytest.mark.parametrize(
    ("output", "ranged"), [('{"content_length": 4}', False), ('{"content_length": 2}', True), ("{", True), (None, True)]
)
def test_a_read_is_whole_only_if_its_length_says_so(cursor, output, ranged):
    payload = cursor.payload("after", *cursor.tool("read", "src/a.ts"), tool_output=output)
    assert hosts.get("cursor").read(payload).call.ranged == ranged


def edit(cursor, call):
    """An edit is a read and then a write of the whole file, under one id."""
    cursor.send(cursor.payload("after", *cursor.tool("read", "src/a.ts"), call))
    return cursor.send(cursor.payload("before", *cursor.tool("write", "src/a.ts"), call))


def test_the_read_inside_an_edit_does_not_count_as_a_delivery(cursor):
    assert "RULE-api" in edit(cursor, "first").denial
    assert not edit(cursor, "retry").text


def test_a_read_of_its_own_does(cursor):
    assert "RULE-api" in cursor.read("src/a.ts").context
    assert not edit(cursor, "first").text
