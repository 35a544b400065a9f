"""The runner gets the same policy as any back end, and what it cannot give is named or refused."""
import os

import pytest

from support import servers
from support.world import HIDDEN, PINNED, UNREACHABLE, python


def test_only_the_workspace_is_writable_and_nothing_is_left_there(bwrap):
    before = bwrap.snapshot()
    result = bwrap.run(["true"], "--caches", "off")
    assert (result.code, result.one("start")["backend"], bwrap.snapshot()) == (0, "runner", before)
    assert {"denial-records", "absent-guards", "host-sockets", "signals", "later-mounts"} <= result.lost
    assert ("metadata" in result.lost) == bwrap.account.is_root
    assert not list((bwrap.root / "state").rglob("*probe*"))
    bwrap.run("echo x >made; echo x >/dev/null; echo x >/dev/shm/own").ok()
    assert bwrap.read("made") == "x\n"
    bwrap.denies("echo changed >$O/file", "--caches", "off")
    bwrap.denies("touch new", "--mode", "read-only")
    bwrap.run("echo changed >$O/file", "--write", bwrap.outside).ok()


def test_what_is_hidden_gives_an_error(bwrap):
    bwrap.write(bwrap.home / ".ssh/id_test", "secret")
    bwrap.write(bwrap.home / ".ssh/id_test.pub", "public")
    bwrap.write(".env", "secret")
    bwrap.write("private/file", "secret")
    options = ["--hide", ".env", "--hide", "private"]
    for command in ("cat .env", "echo x >.env", "cat private/file", "touch private/new", "cat ~/.ssh/id_test"):
        bwrap.denies(command, *options, says=HIDDEN)
    assert bwrap.run("cat ~/.ssh/id_test.pub").ok() == "public"


def test_guards_that_exist_hold_and_git_commits(bwrap):
    bwrap.repository()
    for command in ("touch .git/hooks/pre-commit", "echo >>.git/config", "mv .git moved"):
        bwrap.denies(command, says=PINNED)
    bwrap.run("echo more >>README; git commit -qam second").ok()


def test_a_guarded_symlink_is_named_as_lost(bwrap):
    bwrap.write("real/settings.json")
    assert "guards" not in bwrap.plan()["lost"]
    bwrap.symlink(".claude", "real")
    assert "guards" in bwrap.denies("echo x >.claude/settings.json").lost


def test_strict_shows_only_the_system_and_the_workspace(bwrap):
    bwrap.denies("cat $O/file", "--strict", says=HIDDEN)
    bwrap.run('touch made "$HOME/own" "$TMPDIR/own"; ! touch /new', "--strict").ok()
    assert not (bwrap.home / "own").exists()


def test_the_network_is_off_unless_it_is_asked_for(bwrap):
    server = servers.on_loopback(bwrap)
    servers.assert_unreachable(bwrap, server, says=UNREACHABLE)
    bwrap.run(server.client(), "--net", "on").ok()


def test_the_command_has_its_own_processes_few_devices_and_no_privilege(bwrap):
    out = bwrap.run(f"test ! -e /proc/{os.getpid()}; ls /dev; cat /proc/self/status; ! cat /proc/1/environ").ok()
    assert "NoNewPrivs:\t1" in out and "Seccomp:\t2" in out and "kmsg" not in out
    assert f"CapEff:\t{0xb if bwrap.account.is_root else 0:016x}" in out
    bwrap.denies(python("import fcntl, os, termios\n"
                        "try: fcntl.ioctl(os.pipe()[0], termios.TIOCSTI, b'x')\n"
                        "except OSError as error:\n"
                        "    if error.errno != 25: raise"))


@pytest.mark.one_user
@pytest.mark.parametrize("options", [("--hide", "absent"), ("--hide", "*.key"), ("--allow-host", "example.test"),
                                     ("--allow-port", "8080"), ("--publish", "8080"), ("--ask-command", "/bin/true"),
                                     ("--watch-reads",), ("--hide", "/dev/zero")], ids=" ".join)
def test_a_rule_that_it_cannot_enforce_needs_best_effort(bwrap, options):
    assert "custom runner" in bwrap.refuses_to_start("rule-unenforceable", *options)
    result = bwrap.run(["true"], *options, "--best-effort")
    assert result.code == 0 and result.lost & {"user-rules", "denial-records"} and os.listdir(bwrap.ws) == []


@pytest.mark.one_user
def test_require_refuses(bwrap):
    assert "denial-records" in bwrap.refuses_to_start("protection-lost", "--require")
