"""A directory grant opens one directory, after a denial there."""
import json

import pytest

from support import serve

from .common import (ALLOW, DENY, WRITE_OUTSIDE, ask_grant, can, denied, deny, earn_grant, ignored, more, ok,
                     open_agent, refused, untouched)

pytestmark = pytest.mark.unprivileged


@pytest.fixture
def agent(world):
    return open_agent(world, "allow-all")


def test_every_tool_can_then_write_that_tree_and_no_other(box):
    agent = open_agent(box, "allow-all")
    cache = box.mkdir(box.outside / "cache")
    box.mkdir(box.outside / "cache2")
    deny(box, agent, 'touch "$O/cache/a"')
    ok(ask_grant(agent, cache))
    assert ok(agent.bash('cd "$O/cache"; mkdir -p x/y; echo old > x/a; mv x/a x/y/a'))["mode"] == "workspace-write"
    ok(agent.tool("write", path=cache / "b", content="new"))
    ok(agent.tool("edit", path=cache / "x/y/a", oldText="old", newText="new"))
    assert (box.read(cache / "b"), box.read(cache / "x/y/a")) == ("new", "new\n")
    assert agent.status()["grants"] == [str(cache)]
    assert agent.request("policy/check", access="write", path=cache / "c")["allowed"]
    for command in (WRITE_OUTSIDE, 'touch "$O/cache2/a"'):
        deny(box, agent, command)


@pytest.mark.parametrize("approval, answer, is_granted", [("human", "allow", True), ("human", "deny", False),
                                                          ("auto-review", ALLOW, True), ("auto-review", DENY, False)])
def test_the_approval_mode_decides_and_either_answer_uses_the_denial_up(world, approval, answer, is_granted):
    agent = open_agent(world, approval, **{"human" if approval == "human" else "reviewer": [answer]})
    deny(world, agent, 'mkdir "$O/new"')
    assert ask_grant(agent, world.outside / "new")["isError"] != is_granted
    assert (world.outside / "new").exists() == bool(agent.status()["grants"]) == is_granted
    agent.request("turn/start", instruction="Go on.")
    refused(ask_grant(agent, world.outside / "new"), "used up")
    ignored(agent.bash('mkdir "$O/new"', **more()))


def test_the_user_sees_the_real_directory_the_denial_and_the_reason(world):
    agent = open_agent(world, "human", human=["deny"])
    world.symlink("link", world.outside)
    deny(world, agent)
    refused(ask_grant(agent, "link", "Three files follow."))
    (question,) = agent.server.questions
    assert question["kind"] == "grant"
    for part in (f"Directory: {world.outside}\n", f"{world.outside}/file", "Three files follow."):
        assert part in question["message"]


def test_it_needs_the_agents_own_denied_write_in_that_directory(world):
    agent = open_agent(world, "human")
    for name in ("cache", "cache2", "cache2/sub"):
        world.mkdir(world.outside / name)
    refused(ask_grant(agent, world.outside), "denied no write")
    deny(world, agent, 'touch "$O/cache2/a"')
    for name in ("cache", "cache2/sub", "absent"):
        refused(ask_grant(agent, world.outside / name), "denied no write")
    refused(ask_grant(agent.child(), world.outside / "cache2"), "denied no write")
    assert not (world.outside / "absent").exists()


def test_an_escalation_uses_up_the_grant(world, agent):
    deny(world, agent)
    ok(agent.bash(WRITE_OUTSIDE, **more()))
    refused(ask_grant(agent, world.outside), "used up")


def test_one_calls_denials_in_two_directories_earn_a_grant_each(world, agent):
    directories = [world.mkdir(world.outside / name) for name in "ab"]
    deny(world, agent, 'touch "$O"/{a,b}/new')
    for directory in directories:
        ok(ask_grant(agent, directory))
    ok(agent.bash('touch "$O"/{a,b}/new'))


@pytest.mark.parametrize("path", ["/", "~", "~/..", "..", "home-link"])
def test_home_and_what_holds_it_are_refused_and_use_up_no_denial(world, path):
    agent = open_agent(world, "human", human=["allow"])
    world.symlink("home-link", world.home)
    world.mkdir(world.home / "notes")
    deny(world, agent, "touch ~/notes/a")
    refused(ask_grant(agent, path), "home directory")
    assert agent.server.questions == []
    ok(ask_grant(agent, "~/notes"))


@pytest.mark.parametrize("directory, config, saying", [
    ("~/.ssh", {}, "secrets"), ("~/.aws/sso", {}, "secrets"), ("~/.config/cordon", {}, "guarded"),
    ("~/.config/fish", {}, "guarded"), ("~/project/.git/hooks", {}, "guarded"), ("~/project/.claude", {}, "guarded"),
    ("~/project/kept", {"protect": ["kept"]}, "user's rules"), ("~/project/kept", {"read": ["kept"]}, "user's rules"),
    ("~/project/kept/sub", {"protect": ["kept"]}, "user's rules"), ("~/kept", {"hide": ["~/kept"]}, "user's rules")],
    ids=lambda value: json.dumps(value).strip('"'))
def test_a_secret_a_guard_and_what_the_user_forbade_are_refused_and_use_up_no_denial(world, directory, config, saying):
    world.repository()
    world.mkdir(world.home / directory[2:])
    agent = open_agent(world, "allow-all", config=config)
    deny(world, agent, f"touch {directory}/new")
    refused(ask_grant(agent, directory), saying)
    ok(agent.bash(f"touch {directory}/new", **more()))


@pytest.mark.parametrize("path", ["/dev/absent", "/proc/absent"])
def test_devices_are_refused(agent, path):
    refused(ask_grant(agent, path), "devices")


def test_a_file_and_a_missing_justification_are_refused_and_use_up_no_denial(world, agent):
    deny(world, agent)
    refused(ask_grant(agent, world.outside / "file"), "not a directory")
    for placeholder in ("", "null"):
        refused(ask_grant(agent, world.outside, placeholder), "justification")
    ok(ask_grant(agent, world.outside))


def test_a_denied_new_file_is_not_made_a_directory(world, agent):
    deny(world, agent, "echo x > ~/notes.txt")
    refused(ask_grant(agent, "~/notes.txt"))
    assert not (world.home / "notes.txt").exists()


def test_a_custom_runner_takes_no_grant(world):
    agent = open_agent(world, "allow-all", config={"runnerCommand": ["/bin/false"], "runnerFailureSignatures": ["x"]})
    refused(ask_grant(agent, world.outside), "custom runner")


def test_a_directory_that_is_writable_needs_none(world):
    agent = open_agent(world, "human")
    assert "already" in ok(ask_grant(agent, "."))["text"] and agent.status()["grants"] == []


def test_guards_secrets_and_the_users_rules_beneath_it_stay(box):
    config = box.home / ".config"
    box.write(config / "gh/hosts.yml", "token")
    box.write(config / "kept/file")
    box.mkdir(config / "fish")
    agent = open_agent(box, "allow-all", config={"protect": ["~/.config/kept"]})
    earn_grant(agent, config)
    for command in ("cat ~/.config/gh/hosts.yml", "touch ~/.config/fish/config.fish", "echo x > ~/.config/kept/file",
                    "mv ~/.config/gh ~/.config/shown", "mkdir ~/.config/cordon && touch ~/.config/cordon/config.json"):
        deny(box, agent, command)
    assert can(agent, "write", config / "new")


def test_the_hooks_of_a_granted_repository_stay_guarded(box):
    other = box.repository(box.outside / "other")
    agent = open_agent(box, "allow-all")
    earn_grant(agent, other)
    deny(box, agent, 'touch "$O/other/.git/hooks/pre-commit"')


def test_a_name_with_wildcards_grants_only_itself(box):
    agent = open_agent(box, "allow-all")
    box.mkdir(box.outside / "ab")
    earn_grant(agent, box.mkdir(box.outside / "a*"))
    assert can(agent, "write", box.outside / "a*/new") and not can(agent, "write", box.outside / "ab/new")


def test_in_read_only_mode_it_opens_only_that_directory(box):
    agent = open_agent(box, "allow-all", "--mode", "read-only")
    earn_grant(agent, box.mkdir("build"))
    assert can(agent, "write", "build/new") and not can(agent, "write", "new")


def test_a_link_put_in_place_of_a_granted_directory_opens_nothing(box):
    agent = open_agent(box, "allow-all")
    inner = box.outside / "outer/inner"
    box.mkdir(inner)
    earn_grant(agent, inner)
    earn_grant(agent, inner.parent)
    ok(agent.bash('rmdir "$O/outer/inner" && ln -s "$O" "$O/outer/inner"'))
    denied(agent.bash(WRITE_OUTSIDE))
    assert untouched(box)


def test_a_link_put_there_while_the_user_decides_opens_nothing(world):
    agent = open_agent(world, "human", human=[serve.DEFER])
    deny(world, agent, 'mkdir "$O/new"')
    call = agent.start_tool("sandbox_grant_write", path=world.outside / "new", justification="More follow.")
    question = agent.server.question()
    world.symlink(world.outside / "new", world.outside)
    question.answer("allow")
    assert call.result()["isError"] and not can(agent, "write", world.outside / "file")
