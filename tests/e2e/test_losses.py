"""A protection that is missing is named, and a user's rule that cannot be enforced stops the run."""
import pytest

from support import hosts
from support.world import python

NEED_THE_SUPERVISOR = ["--read absent", "--hide absent", "--read */b.txt", "--write ../../outside/absent"]
NEED_MOUNTS_OR_THE_SUPERVISOR = ["--read kept", "--hide kept", "--hide **/kept"]


@pytest.mark.backends("namespaces")
def test_a_current_kernel_with_namespaces_loses_nothing(box):
    hosts.need_landlock(6)
    box.repository()
    box.write(box.home / ".ssh/id_ed25519")
    result = box.run("echo ran", "--require", quiet=False)
    assert (result.ok(), result.err, result.lost) == ("ran\n", "", set())


@pytest.mark.backends("landlock")
def test_landlock_with_the_supervisor_keeps_guards_metadata_and_loopback(box):
    box.repository()
    lost = box.run(["true"]).lost
    assert "pid-isolation" in lost
    assert lost.isdisjoint({"guards", "absent-guards", "metadata", "loopback", "denial-records", "host-sockets"})


@pytest.mark.parametrize("loss, script", [
    ("guards", "echo x > .git/hooks/pre-commit"),
    ("absent-guards", "mkdir .pi"),
    ("metadata", 'chmod 600 "$O/file"'),
    ("pid-isolation", "test -d /proc/$HOST_PID"),
])
def test_a_loss_is_named_exactly_when_the_protection_is_missing(any_box, loss, script):
    any_box.repository()
    result = any_box.run(script, env={"HOST_PID": any_box.spawn(["sleep", "600"]).pid})
    assert (result.code == 0) == (loss in result.lost), str(result)


def test_loopback_is_named_exactly_when_it_is_missing(any_box):
    source = "import socket as s; own = s.create_server(('127.0.0.1', 0)); s.create_connection(own.getsockname())"
    result = any_box.run(python(source))
    assert (result.code != 0) == ("loopback" in result.lost), str(result)


def test_without_the_supervisor_denials_go_unrecorded_and_that_is_named(box):
    result = box.denies('echo x > "$O/new"', "--no-supervisor")
    assert "denial-records" in result.lost and result.denials == []
    assert "denial-records" in box.refuses_to_start("protection-lost", "--no-supervisor", "--require")


def assert_stops_unless_best_effort(box, rule):
    options = [*rule.split(), "--no-supervisor"]
    message = box.refuses_to_start("rule-unenforceable", *options)
    assert rule in message and "--best-effort" in message
    assert "user-rules" in box.denies('echo x > "$O/new"', *options, "--best-effort").lost
    assert "user-rules" not in box.run(["true"], *rule.split()).lost


@pytest.mark.parametrize("rule", NEED_THE_SUPERVISOR)
def test_a_rule_that_needs_the_supervisor_stops_a_run_without_it(box, rule):
    assert_stops_unless_best_effort(box, rule)


@pytest.mark.backends("landlock")
@pytest.mark.parametrize("rule", NEED_MOUNTS_OR_THE_SUPERVISOR)
def test_landlock_alone_refuses_an_exception_inside_a_writable_tree(box, rule):
    box.write("kept")
    assert_stops_unless_best_effort(box, rule)


@pytest.mark.backends("namespaces")
@pytest.mark.parametrize("rule", NEED_MOUNTS_OR_THE_SUPERVISOR)
def test_mounts_alone_enforce_an_exception_inside_a_writable_tree(box, rule):
    box.write("kept")
    assert "user-rules" not in box.denies("echo x > kept", *rule.split(), "--no-supervisor").lost


@pytest.mark.backends("landlock")
def test_landlock_alone_does_not_expose_a_secret_in_silence(box):
    box.write(box.home / ".netrc", "secret\n")
    options = ["--write", "~", "--no-supervisor"]
    assert ".netrc" in box.refuses_to_start("rule-unenforceable", *options)
    assert "secrets" in box.run(["true"], *options, "--best-effort").lost


@pytest.mark.backends("namespaces")
def test_no_proc_keeps_the_hosts_proc_and_says_so(box):
    host_process = box.spawn(["sleep", "600"])
    result = box.run(f"cat /proc/{host_process.pid}/comm", "--no-proc")
    assert result.ok() == "sleep\n" and "pid-isolation" in result.lost
