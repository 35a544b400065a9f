"""The library in programs that have threads and signal handlers, or that are cordon themselves."""
import errno
import re
import signal

import pytest

from support import hosts

pytestmark = pytest.mark.unprivileged


@pytest.mark.parametrize("children", ["ignore", "reap"])
def test_threads_spawn_at_once_amid_signals_whatever_the_host_does_with_children(box, installed, children):
    assert installed.call(box, "busy_host", "--", children).ok() == "32 runs\n"
    assert box.read(box.outside / "file") == "original\n"


def test_the_hosts_signal_state_is_neither_changed_nor_passed_on(world, installed):
    masks = dict(re.findall(r"(Sig...):\t(\w+)", installed.call(world, "host_signals").ok()))
    assert int(masks["SigBlk"], 16) == 0
    assert not int(masks["SigIgn"], 16) & 1 << signal.SIGPIPE - 1


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_a_host_that_dispatches_on_its_name_can_be_the_program(box, installed, static):
    box.host("echo original >$O/file")
    result = installed.call(box, "own_program", "--", "sh", "-c", "echo hello; echo >$O/file || exit 3", static=static)
    assert (result.code, result.out, result.err.splitlines()[0]) == (3, "hello\n", "dispatched")
    assert box.read(box.outside / "file") == "original\n"


def test_an_installed_cordon_can_be_the_program(world, installed):
    run = installed.run(world, "echo hello; touch $O/new", f"program={installed.prefix}/bin/cordon")
    assert (run.out, [denial["path"] for denial in run.denials]) == ("hello\n", [f"{world.outside}/new"])


def test_a_program_that_is_missing_or_is_not_cordon_gives_an_error(world, installed):
    installed.call(world, "describe_run", "program=/no/such/cordon", "--", "true").failed_with("spawn-failed")
    installed.call(world, "describe_run", "program=/bin/true", "--", "true").failed_with("spawn-failed")


def test_a_host_that_executes_no_memory_file_is_told_to_name_a_program(world, installed):
    executable = 0x10
    under = hosts.failing(world, hosts.Fault("memfd_create", errno.EACCES).with_flag(1, executable))
    message = installed.call(world, "describe_run", "--", "true", under=under).failed_with("spawn-failed")
    assert "cordon_policy_set_program" in message
    assert installed.run(world, "echo hello", f"program={installed.prefix}/bin/cordon", under=under).out == "hello\n"
