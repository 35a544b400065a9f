"""A wildcard lifts no guard and shows no secret, unless the pattern names it."""
import pytest

from support.world import HIDDEN

pytestmark = pytest.mark.unprivileged


@pytest.mark.parametrize("pattern", ["**/*.json", "*/*.json", "*/settings.json"])
def test_a_wildcard_does_not_reach_into_a_guard(box, pattern):
    options = ["--mode", "read-only", "--write", pattern]
    box.write(".claude/settings.json")
    box.write("app/settings.json")
    box.denies("echo x > .claude/settings.json", *options)
    box.run("echo x > app/settings.json", *options).ok()


@pytest.mark.parametrize("pattern", ["~/**/*.json", "~/*/*.json"])
@pytest.mark.parametrize("option", ["--read", "--write"])
def test_a_wildcard_does_not_reach_into_a_secret(box, option, pattern):
    box.write(box.home / ".aws/token.json", "secret\n")
    box.write(box.home / "notes/list.json", "list\n")
    box.denies("cat ~/.aws/token.json", option, pattern, says=HIDDEN)
    assert box.run("cat ~/notes/list.json", option, pattern).ok() == "list\n"


def test_a_pattern_that_names_the_protection_lifts_it_for_its_matches(box):
    box.write(".claude/settings.json")
    box.write(box.home / ".aws/token.json", "token\n")
    box.write(box.home / ".aws/credentials", "secret\n")
    box.options += ["--write", ".claude/*.json", "--read", "~/.aws/*.json"]
    assert box.run("echo x > .claude/settings.json; cat ~/.aws/token.json").ok() == "token\n"
    box.denies("echo x > .claude/hook.sh")
    box.denies("cat ~/.aws/credentials", says=HIDDEN)
