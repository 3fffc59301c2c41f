"""The pure delivery code with rules in memory, for tests that need thousands of events."""

from rulecue.config import Config
from rulecue.delivery.decide import Situation, decide
from rulecue.rules.bodies import Body
from rulecue.rules.library import Hit, merge
from rulecue.rules.reader import digest_of
from rulecue.rules.rule import Rule
from rulecue.text import units


def make_rule(name, text, description=None):
    rule = Rule(f"/{name}.md", f"{name}.md", "trellis")
    rule.digest = rule.gist = digest_of(text)
    rule.sha, rule.size, rule.family, rule.description = rule.digest[:12], units(text), [rule.gist], description
    rule.body = Body(text)
    return rule


def touch(memory, rules, settings, *, file="src/a.ts", hold=False, change="", now=0.0):
    hits = [Hit(rule, "", (1, 0, 0, at), None, file, file) for at, rule in enumerate(rules)]
    situation = Situation(merge(hits), [file] * hold, Config(settings), lambda rule: rule.body, now)
    situation.may_hold, situation.change = hold, change
    return decide(memory, situation).reply
