"""The rules of a project's file that is not trusted take access away, and never show anything."""
import pytest

from .config_files import FULL_ACCESS, SECRET, assert_access, environment_of, project_file, save, user_file

pytestmark = pytest.mark.one_user


@pytest.mark.parametrize("asked", [
    {"hide": ["a"], "protect": ["b"], "write": ["~/cache"]},
    {"hide": ["a"], "read": ["b"], "mode": FULL_ACCESS},
    {"denyRead": ["a"], "denyWrite": ["b"], "allowRead": ["a"], "allowWrite": ["~/cache"], "enabled": False},
], ids=["protect", "read", "pi-fs-sandbox"])
def test_the_restrictions_hold_beside_keys_that_are_ignored(box, asked):
    project_file(box, asked)
    assert_access(box, {"a": "", "b": "r", "c": "rw", "~/cache/f": "r", SECRET: ""})


def test_the_restrictions_of_pi_settings_hold(box):
    project_file(box, {"sandbox": {"enabled": False, "deniedPaths": ["a"], "allowedPaths": ["~/cache", "."]}})
    assert_access(box, {"a": "", "c": "rw", "~/cache/f": ""})
    assert "W" not in environment_of(box)


@pytest.mark.parametrize("key", ["read", "protect", "denyWrite"])
@pytest.mark.parametrize("options", [[], ["--strict"]], ids=str)
def test_a_read_only_rule_shows_nothing(box, key, options):
    user_file(box, {"hide": ["private"]})
    box.symlink("link", box.home / ".ssh")
    project_file(box, {key: [SECRET, "~/.aws/*", "~/.gnupg", "link", "private/f", "private/**/g", box.outside]})
    hidden = dict.fromkeys([SECRET, "~/.gnupg/key", "~/.ssh/id", "private/f", "private/d/g"], "")
    assert_access(box, {**hidden, box.outside / "file": "" if options else "r"}, *options)


@pytest.mark.parametrize("pattern", ["~/pri*", "~/private/*", "~/.aws/*", "~/**/f"])
def test_a_denial_that_is_set_aside_shows_nothing_else(box, pattern):
    user_file(box, {"unhide": ["~"], "hide": ["~/private"]})
    project_file(box, {"denyRead": [pattern]})
    assert_access(box, {"~/private/f": "", SECRET: ""})


@pytest.mark.parametrize("content", ["hunter2 = 1\n", '{"hunter2": 1}', '{"allowRead": [], "hunter2": 1}'])
def test_a_link_to_a_secret_does_not_get_it_quoted(world, content):
    world.symlink(".cordon.json", save(world, world.home / ".aws/credentials", content))
    result = world.run(["true"], quiet=False)
    assert ".cordon.json" in result.err and "hunter2" not in result.err + str(result.events)


def test_a_link_to_a_secret_does_not_show_it(box):
    box.symlink(".cordon.json", save(box, box.home / ".aws/credentials", {}))
    assert_access(box, {SECRET: "", ".cordon.json": ""})
