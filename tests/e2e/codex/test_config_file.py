"""Codex's policy as one of cordon's configuration files."""
import json

import pytest

from support import servers
from support.world import HIDDEN, PINNED, UNREACHABLE

from . import policies
from .cases import READ_ONLY, UNRESTRICTED
from .policies import READ_ALL, path, pattern, profile, special, workspace, workspace_write

pytestmark = pytest.mark.one_user
both_generations = pytest.mark.parametrize("policy", [workspace(), workspace_write()], ids=["profile", "old"])


def config(world, policy):
    return "--config", world.write(world.root / "policy.json", policies.spelt(world, policy))


def allows(world, access, where, *options, **keywords):
    result = world.cordon("check", *options, access, where, **keywords)
    assert result.code in (0, 1), str(result)
    return result.code == 0


@both_generations
def test_all_of_git_is_read_only(box, policy):
    box.repository()
    options = config(box, policy)
    box.run("touch new; git status", *options).ok()
    box.denies("git commit --allow-empty -m second", *options)
    box.denies("mkdir .agents", *options)
    box.write("harmless", box.read(".git/config") + "[user]\nname = Other\n")
    box.denies("mv harmless .git/config", *options, says=PINNED)


@both_generations
def test_check_and_plan_agree(world, policy):
    world.repository()
    options = config(world, policy)
    assert allows(world, "write", "new", *options)
    assert not any(allows(world, "write", name, *options) for name in (".git/index", ".git/config", ".codex"))
    plan = world.plan(*options)
    assert (plan["mode"], plan["network"], plan["files"][0]["format"]) == ("workspace-write", "off", "codex")


@both_generations
def test_options_beat_the_file(world, policy):
    world.repository()
    options = config(world, policy)
    world.run("git commit --allow-empty -m second", *options, "--write", ".git").ok()
    assert not allows(world, "write", ".git/hooks/x", *options, "--write", ".git")
    assert not allows(world, "write", "new", *options, "--mode", "read-only")
    assert not allows(world, "write", world.outside / ".git", *options, "--write", world.outside)


def test_a_planted_link_to_a_read_only_directory_does_not_open_it(world):
    world.mkdir("kept")
    options = config(world, workspace(path("$W/build", "write"), path("$W/kept", "read")))
    world.run("ln -s kept build", *options).ok()
    world.run("touch kept/planted", *options)
    assert not (world.ws / "kept/planted").exists()
    world.host("touch kept/planted")


def test_only_the_named_roots_are_writable(world):
    world.repository()
    options = config(world, workspace())
    assert not allows(world, "write", "/tmp/new", *options)
    assert allows(world, "write", "../README", cwd="src")
    assert not allows(world, "write", "../README", *options, cwd="src")


def test_cordons_secrets_and_guards_apply(world):
    world.write(world.home / ".ssh/id", "secret")
    world.denies("cat ~/.ssh/id", *config(world, workspace()), says=HIDDEN)
    world.denies("touch .mcp.json", *config(world, workspace()))
    world.run("cat ~/.ssh/id", *config(world, workspace(path("$HOME/.ssh", "read")))).ok()


def test_nothing_implicit_opens_the_home_directory(world):
    options = config(world, workspace_write())
    assert allows(world, "write", world.outside / "new", *options, env={"TMPDIR": world.outside})
    assert not allows(world, "write", world.home / "new", *options, env={"TMPDIR": world.home})
    assert "home directory" in world.run("true", *options, cwd=world.home).failed_with("workspace-too-wide")


def test_the_network_follows_the_policy(box):
    server = servers.on_loopback(box)
    assert box.run(server.client(), *config(box, workspace(network="enabled"))).ok() == servers.GREETING
    servers.assert_unreachable(box, server, *config(box, UNRESTRICTED), says=UNREACHABLE)
    box.run("touch $O/new", *config(box, UNRESTRICTED)).ok()


@pytest.mark.parametrize("policy", [{"type": "disabled"}, {"type": "danger-full-access"}])
def test_a_policy_with_no_limits_is_full_access(world, policy):
    assert world.plan(*config(world, policy))["mode"] == "danger-full-access"
    world.refuses_to_start("rule-unenforceable", *config(world, policy), "--hide", "x")


def test_braces_are_alternatives_unless_escaped(world):
    names = ["a.x", "b.y", "{c}", "d,", "e.z"]
    for name in names:
        world.write(name)
    options = config(world, workspace(pattern("{a,b}.{x,y}"), pattern(r"\{c\}"), pattern("{d[,],f}")))
    assert [name for name in names if allows(world, "read", name, *options)] == ["e.z"]


def test_a_path_is_no_pattern(world):
    world.mkdir(world.outside / "a")
    world.mkdir(world.outside / "*")
    options = config(world, profile(READ_ALL, path("$O/*", "write")))
    assert [allows(world, "write", world.outside / name / "x", *options) for name in "*a"] == [True, False]


@pytest.mark.parametrize("policy, says", [
    ({"type": "read_only"}, '"read-only"'),
    ({"type": "read-only", "hide": ["x"]}, 'unknown key "hide"'),
    ({"type": "danger-full-access", "network_access": "restricted"}, 'unknown key "network_access"'),
    (workspace_write(exclude_slash_temp=True), '"exclude_slash_tmp"'),
    (workspace_write(writable_roots="/x"), "a list"),
    (workspace_write(read_only_access="restricted"), '"type" in read_only_access'),
    ({"type": "external"}, '"network"'),
    ({"type": "managed", "network": "enabled"}, '"type" in file_system'),
    ({**UNRESTRICTED, "file_system": {"type": "unrestricted", "entries": []}}, 'unknown key "entries"'),
    (workspace(path("/x", "hide")), '"access" in entries[2]'),
    (workspace("/x"), "entries[2]"),
    (workspace({"path": "/x", "access": "deny"}), "an object"),
    (workspace(path("/x", "deny", missing_path_behavior="fail")), '"skip"'),
    (workspace(special("root", "deny", subpath="x")), 'unknown key "subpath"'),
    (workspace(special("minimal", "deny")), '"minimal"'),
    (workspace(pattern("{a,{b,c}}")), "closed"),
    (workspace(pattern("{a,b}" * 20)), "10,000"),
    (workspace(glob_scan_max_depth=0), "above 0"),
])
def test_what_is_not_understood_is_refused(world, policy, says):
    message = world.refuses_to_start("bad-config", *config(world, policy))
    assert "policy.json" in message and says in message


def project_file(world, policy):
    world.write(".cordon.json", policies.spelt(world, policy))


@pytest.mark.parametrize("policy", [
    {"type": "disabled"}, {"type": "danger-full-access"}, {"type": "external", "network": "enabled"},
    workspace_write(writable_roots=["$O", "$HOME", "$W/.git/hooks"], network_access=True),
    workspace(path("$O", "write"), path("$HOME/.ssh", "read"), path("$W/.git/hooks", "write"), network="enabled"),
    profile(special("minimal", "read"), path("$HOME/.ssh", "read"), path("$O", "write"), network="enabled"),
])
def test_an_untrusted_project_file_widens_nothing(world, policy):
    world.repository()
    secret = world.write(world.home / ".ssh/id")
    project_file(world, policy)
    assert not allows(world, "read", secret)
    assert not any(allows(world, "write", where) for where in (world.outside / "new", ".git/hooks/x", ".cordon.json"))
    result = world.cordon("plan", "--json")
    assert result.json()["network"] == "off" and "the network" in result.err and "cordon trust" in result.err

    world.write(world.home / ".config/cordon/config.json", json.dumps({"mode": "read-only", "strict": True}))
    assert not allows(world, "write", "new") and not allows(world, "read", world.outside / "file")


def test_an_untrusted_project_file_narrows(world):
    world.repository()
    world.write(world.home / ".config/cordon/config.json", json.dumps({"network": "on"}))
    project_file(world, workspace(path("$W/src", "read"), pattern("**/README")))
    assert [allows(world, "write", name) for name in ("new", "src/new", ".git/index")] == [True, False, False]
    assert not allows(world, "read", "README") and world.plan()["network"] == "off"
    project_file(world, READ_ONLY)
    result = world.cordon("check", "write", "new")
    assert (result.code, result.err) == (1, "")


def test_trust_names_what_it_allows_and_then_applies_it(world):
    project_file(world, workspace(path("$O", "write"), network="enabled"))
    result = world.cordon("trust")
    assert "written" in result.ok() and "network" in result.out
    assert allows(world, "write", world.outside / "new") and world.plan()["network"] == "on"
