"""cordon as codex-linux-sandbox, in what has no counterpart to compare with."""
import json
import re
import subprocess

import pytest

from support import hosts, servers, snapshot
from support.world import PINNED, finish, shell

from . import helpers
from .cases import READ_ONLY, UNRESTRICTED
from .policies import path, profile, special, workspace, workspace_write

RAN = ["echo", "the command ran"]
both_generations = pytest.mark.parametrize("policy", [workspace(), workspace_write()], ids=["profile", "old"])


def refusal(result, status, code):
    match = re.fullmatch(rf"cordon: {code}: (.+; .+)\n", result.err)
    assert match and (result.code, result.out) == (status, ""), str(result)
    return match[1]


def denies(world, policy, command):
    before = world.snapshot()
    world.host(command)
    snapshot.restore(before, *world.watched)
    result = helpers.run(world, policy, command)
    assert result.code == 1 and re.search(PINNED, result.err), str(result)
    assert snapshot.differences(before, world.snapshot()) == []


@both_generations
def test_a_protected_path_cannot_be_changed_moved_or_made_by_any_means(box, policy):
    box.repository()
    box.write("staged/x")
    box.write("real/x")
    box.symlink(".agents", "real")
    for command in ["touch .git/x", "chmod 700 .git", "mv .git moved", "mv README .git/config", "ln .git/config alias",
                    "mkdir .codex", "touch .codex", "ln -s staged .codex", "mv staged .codex", "touch .agents/y",
                    "rm .agents", "mv real moved"]:
        denies(box, policy, command)


def test_no_placeholder_exists_while_the_command_runs(box):
    child = box.spawn(helpers.argv(box, workspace(), "echo started; cat"), stdin=subprocess.PIPE)
    assert child.stdout.readline() == b"started\n"
    assert list(box.ws.iterdir()) == []
    finish(child, b"").ok()


def test_a_repository_that_the_host_makes_meanwhile_is_protected(box):
    command = "echo started; read; touch new .git/hooks/x"
    child = box.spawn(helpers.argv(box, workspace(), command), stdin=subprocess.PIPE)
    assert child.stdout.readline() == b"started\n"
    box.repository()
    assert finish(child, b"\n").code == 1
    assert (box.ws / "new").exists() and not (box.ws / ".git/hooks/x").exists()


def test_a_workspace_in_tmp_has_its_guards_and_works(box):
    box.ws = box.repository(box.in_tmp())
    helpers.run(box, workspace_write(), "mkdir out; cp README out; mv out built; rm -r built; git status").ok()
    denies(box, workspace_write(), "touch .git/x")
    denies(box, workspace_write(), "mkdir .codex")


@pytest.mark.one_user
def test_the_guards_hold_in_a_container(world):
    hosts.need_landlock()
    policy, container = workspace(network="enabled"), hosts.failing(world, *hosts.CONTAINER)
    result = helpers.run(world, policy, "mkdir new .git", under=container)
    assert result.code == 1 and [entry.name for entry in world.ws.iterdir()] == ["new"], str(result)


@pytest.mark.one_user
@pytest.mark.parametrize("target", ["/dev/null", ".", ".codex", "missing", "/"])
def test_a_hostile_link_at_a_listed_guard_takes_nothing_else_away(box, target):
    box.symlink(".codex", target)
    policy = workspace(path("$W/.codex", "read", missing_path_behavior="skip"))
    helpers.run(box, policy, "touch new; echo >/dev/null").ok()
    denies(box, policy, "rm .codex")


def test_a_root_that_a_symlink_leads_to_within_another_has_its_guards(box):
    box.repository("real")
    box.symlink("link", "real")
    denies(box, workspace(path("$W/link", "write")), "touch real/.git/x")


def test_the_policy_starts_at_its_own_directory_and_the_command_stays_in_the_callers(box):
    result = helpers.run(box, workspace(), "pwd; touch $W/new; touch new", cwd=box.outside)
    assert (result.code, result.out) == (1, f"{box.outside}\n")
    assert (box.ws / "new").exists() and not (box.outside / "new").exists()


def test_streams_arguments_and_environment_pass_unchanged(box):
    result = helpers.run(box, READ_ONLY, ["sh", "-c", 'cat; echo "$0" >&2; touch new 2>&-', "--help"], input=b"\0\xff")
    assert (result.code, result.stdout, result.err) == (1, b"\0\xff", "--help\n")
    assert helpers.run(box, READ_ONLY, ["env"]).ok() == box.host(["env"])


def test_a_restricted_network_is_cut_where_files_have_no_limits(box):
    server = servers.on_loopback(box)
    assert box.host(server.client()) == servers.GREETING
    assert helpers.run(box, UNRESTRICTED, server.client()).code == 1
    assert server.contacts() == 1
    helpers.run(box, UNRESTRICTED, "touch $O/new; script -qec true /dev/null").ok()


@pytest.mark.one_user
def test_no_configuration_file_is_read(world):
    world.write(world.home / ".config/cordon/config.json", json.dumps({"write": [str(world.outside)]}))
    world.write(".cordon.json", "not JSON")
    denies(world, workspace(), "touch $O/new")


@pytest.mark.one_user
def test_a_command_needs_no_dashes_before_it(world):
    policy = f"--permission-profile={json.dumps(READ_ONLY)}"
    assert world.host([*helpers.cordon(world), "--sandbox-policy-cwd=.", policy, "echo", "--no-proc"]) == "--no-proc\n"


@pytest.mark.one_user
def test_help(world):
    assert "--permission-profile JSON" in world.host([*helpers.cordon(world), "--help"])


@pytest.mark.one_user
@pytest.mark.parametrize("flags, says", [
    (["--managed-network", "{}", "--transparent-tcp"], "SOCKS proxy"), (["--proxy-route-spec={}"], "second stage"),
    (["--managed-network", '{"dangerouslyAllowAllUnixSockets":true}'], "Unix sockets"),
    (["--apply-seccomp-then-exec"], "second stage"), (["--inner-exe-fd", "3"], "second stage"),
])
def test_a_flag_that_cannot_be_honoured_is_refused(world, flags, says):
    assert says in refusal(helpers.run(world, READ_ONLY, RAN, *flags), 101, "backend-unsupported")


@pytest.mark.one_user
@pytest.mark.parametrize("words, says", [
    ([], "--sandbox-policy-cwd is missing"),
    (["--sandbox-policy-cwd"], "needs a value"),
    (["--sandbox-policy-cwd", "."], "exactly one policy"),
    (["--no-proc=yes"], "takes no value"),
    (["--\x1b[2J"], r"--\x1b[2J"),
    (["--sandbox-policy-cwd", ".", "--sandbox-policy", '{"type":"disabled"}'], "with --permission-profile"),
    (["--sandbox-policy-cwd", ".", "--permission-profile", '{"type":"read-only"}'], "with --sandbox-policy"),
    (["--sandbox-policy-cwd", ".", "--sandbox-policy", '{"type":'], "correct the JSON"),
    (["--sandbox-policy-cwd", ".", "--sandbox-policy", '{"type":"read-only","type":"x"}'], "duplicate"),
])
def test_a_mistake_is_named(world, words, says):
    assert says in refusal(world.call([*helpers.cordon(world), *words, "--", *RAN]), 2, "(?:usage|bad-config)")


@pytest.mark.one_user
def test_system_directories_are_hidden_unless_an_entry_shows_them(world):
    entries = [path(name, "read") for name in ("/usr", "/bin", "/lib", "/lib64", "$W")]
    command = ["/bin/cat", "/etc/passwd"]
    helpers.run(world, profile(*entries, special("minimal", "read")), command).ok()
    result = helpers.run(world, profile(*entries), command)
    assert result.code == 1 and "cat: /etc/passwd" in result.err


@pytest.mark.one_user
def test_a_host_with_no_back_end_runs_nothing(world):
    bare_host = hosts.failing(world, *hosts.NO_NAMESPACES, *hosts.NO_LANDLOCK)
    refusal(helpers.run(world, READ_ONLY, RAN, under=bare_host), 101, "no-backend")


@pytest.mark.one_user
def test_a_host_that_cannot_guard_an_absent_path_runs_nothing(world):
    hosts.need_backend(world, "namespaces")
    result = helpers.run(world, workspace(), RAN, under=hosts.failing(world, *hosts.NO_LANDLOCK))
    assert "absent-guards" in refusal(result, 101, "protection-lost")


@pytest.mark.one_user
def test_a_host_that_cannot_close_its_sockets_runs_nothing_with_the_network_restricted(world):
    hosts.need_backend(world, "namespaces")
    old_host = hosts.failing(world, *hosts.NO_LANDLOCK, hosts.Fault("pidfd_getfd"))
    assert "host-sockets" in refusal(helpers.run(world, READ_ONLY, RAN, under=old_host), 101, "protection-lost")
    helpers.run(world, {**READ_ONLY, "network": "enabled"}, RAN, under=old_host).ok()


@pytest.mark.one_user
@pytest.mark.backends("landlock")
def test_a_terminal_is_told_once_what_the_host_lacks(box):
    on_terminal = ["script", "-qec", shell(helpers.argv(box, READ_ONLY, ["true"])), "/dev/null"]
    assert "pid-isolation" in box.host(on_terminal)
    assert box.host(on_terminal) == ""
