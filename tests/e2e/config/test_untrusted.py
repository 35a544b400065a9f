"""Until it is trusted, a project's file can only narrow, whatever its format."""
import re

import pytest

from support import servers
from support.world import UNREACHABLE

from .config_files import (FULL_ACCESS, SECRET, allows, environment_of, make_files, project_file, save, user_file,
                           warnings_of)

pytestmark = pytest.mark.one_user

# What the user chose, what the project asks for, and the keys that are then named.
WIDENINGS = [
    ({}, {"mode": FULL_ACCESS}, "mode"),
    ({"mode": "read-only"}, {"mode": "workspace-write"}, "mode"),
    ({}, {"write": ["~/cache"]}, "write"),
    ({}, {"write": [".cordon.json"]}, "write"),
    ({}, {"unhide": [SECRET]}, "unhide"),
    ({"strict": True}, {"strict": False}, "strict"),
    ({"includeGitRoot": False}, {"includeGitRoot": True}, "includeGitRoot"),
    ({}, {"network": "on"}, "network"),
    ({"network": "off"}, {"network": True}, "network"),
    ({}, {"allowSockets": ["."]}, "allowSockets"),
    ({}, {"env": {"PATH": "."}}, "env"),
    ({"clearEnv": True}, {"env": ["W"]}, "env"),
    ({"clearEnv": True}, {"clearEnv": False}, "clearEnv"),
    ({"timeout": 100}, {"timeout": 101}, "timeout"),
    ({}, {"backend": "landlock"}, "backend"),
    ({}, {"bestEffort": True}, "bestEffort"),
    ({}, {"approvalMode": "allow-all"}, "approvalMode"),
    ({"approvalMode": "human"}, {"approvalMode": "auto-review"}, "approvalMode"),
    ({}, {"autoReview": {"command": ["true"]}}, "autoReview.command"),
    ({"autoReview": {"command": ["false"]}}, {"autoReview": {"command": None}}, "autoReview.command"),
    ({}, {"autoReview": {"model": "a/b", "thinkingLevel": "off"}}, "autoReview.model, autoReview.thinkingLevel"),
    ({"autoReview": {"model": "a/b"}}, {"autoReview": {"model": "CURRENT"}}, "autoReview.model"),
    ({}, {"autoReviewTimeoutMs": 1}, "autoReviewTimeoutMs"),
    ({}, {"runnerCommand": ["env"], "runnerFailureSignatures": ["x"]}, "runnerCommand, runnerFailureSignatures"),
    ({}, {"enabled": False}, "enabled"),
    ({}, {"allowWrite": ["~/cache"]}, "allowWrite"),
    ({"mode": "read-only"}, {"allowWrite": ["."], "enabled": True}, "allowWrite"),
    ({}, {"allowRead": [SECRET]}, "allowRead"),
    ({"strict": True}, {"sandbox": {"enabled": False}}, "sandbox.enabled"),
    ({"strict": True}, {"sandbox": {"network": True}}, "sandbox.network"),
    ({"strict": True}, {"sandbox": {"allowedPaths": ["~/cache"]}}, "sandbox.allowedPaths"),
    ({"strict": True, "mode": "read-only"}, {"sandbox": {"readOnly": False}}, "sandbox.readOnly"),
]


def policy_of(world):
    """The plan, without the list of files and the name of the private directory."""
    return re.sub(r"/cordon-[0-9a-f]{12}", "/PRIVATE", str({**world.plan(), "files": None}))


def ignored_keys(world):
    (warning,) = warnings_of(world)
    assert warning.startswith(f"{world.ws}/.cordon.json is not trusted") and "`cordon trust" in warning
    return re.search("ignored: (.*?);", warning)[1]


@pytest.mark.parametrize("chosen, asked, named", WIDENINGS, ids=[str(case[1]) for case in WIDENINGS])
def test_a_key_that_would_allow_more_is_ignored_and_named(world, chosen, asked, named):
    world.repository()
    make_files(world, SECRET)
    user_file(world, chosen)
    project_file(world, {})
    before = policy_of(world)
    project_file(world, asked)
    assert policy_of(world) == before
    assert ignored_keys(world) == named


def test_require_cannot_be_switched_off(world):
    user_file(world, {"require": True})
    project_file(world, {"require": False, "bestEffort": True})
    result = world.run(["true"], "--no-supervisor")
    assert (result.code, result.one("error")["code"]) == (125, "protection-lost")


@pytest.mark.parametrize("chosen, asked, field, value", [
    ({}, {"mode": "read-only"}, "mode", "read-only"),
    ({"mode": FULL_ACCESS}, {"mode": "workspace-write"}, "mode", "workspace-write"),
    ({"mode": FULL_ACCESS}, {"enabled": True}, "mode", "workspace-write"),
    ({"network": "on"}, {"network": "off"}, "network", "off"),
    ({}, {"strict": True}, "strict", True),
    ({}, {"sandbox": {}}, "strict", True),
    ({}, {"sandbox": {"readOnly": True}}, "mode", "read-only"),
    ({"network": "on"}, {"sandbox": {"network": False}}, "network", "off"),
], ids=str)
def test_a_key_that_allows_less_applies_without_a_word(world, chosen, asked, field, value):
    user_file(world, chosen)
    project_file(world, asked)
    assert world.plan()[field] == value and warnings_of(world) == []


def test_the_repository_can_be_made_read_only(world):
    world.repository()
    project_file(world, {"includeGitRoot": False})
    assert not allows(world, "write", "../README", cwd="src") and allows(world, "write", "main.c", cwd="src")


def test_variables_can_be_removed_and_not_set(world):
    project_file(world, {"unsetEnv": ["W"], "env": {"NEW": "1", "O": "changed"}})
    found = environment_of(world)
    assert (found.get("W"), found.get("NEW"), found["O"]) == (None, None, str(world.outside))
    project_file(world, {"clearEnv": True, "env": ["O"]})
    assert environment_of(world) == {}


@pytest.mark.parametrize("chosen, asked", [({}, 0.05), ({"timeout": 1000}, 0.05), ({"timeout": 0.05}, 1000)], ids=str)
def test_the_shorter_timeout_holds(world, chosen, asked):
    user_file(world, chosen)
    project_file(world, {"timeout": asked})
    assert world.run(["sleep", "1000"]).code == 124


def test_neither_the_network_nor_a_socket_is_opened(box):
    on_loopback, at_path = servers.on_loopback(box), servers.at_path(box, box.outside / "socket")
    project_file(box, {"network": "on", "allowSockets": [at_path.address]})
    for server in (on_loopback, at_path):
        servers.assert_unreachable(box, server, says=UNREACHABLE)
    box.cordon("trust").ok()
    assert [box.run(server.client()).ok() for server in (on_loopback, at_path)] == [servers.GREETING] * 2


def test_a_format_implies_nothing_wider(world):
    project_file(world, {"denyRead": ["a"]})
    assert world.plan()["network"] == "off"


@pytest.mark.parametrize("target", ["pi-sandbox.json", "~/.config/other/config.json"])
def test_a_link_borrows_neither_trust_nor_a_format(world, target):
    path = save(world, world.home / target[2:] if target[0] == "~" else target, {"mode": FULL_ACCESS})
    world.cordon("trust", path).ok()
    world.symlink(".cordon.json", path)
    assert ignored_keys(world) == "mode" and world.plan()["network"] == "off" and not allows(world, "read", SECRET)


def test_the_warning_is_printed_by_each_command_unless_it_is_quiet(world):
    project_file(world, {"network": "on"})
    for command, *rest in (["run", "--", "true"], ["plan"], ["check", "read", "a"]):
        assert re.match(r"cordon: warning: .* ignored: network;", world.cordon(command, *rest).err)
        assert world.cordon(command, "--quiet", *rest).err == ""
