"""When any step of setting up fails, cordon exits with 125 and that step's code, and the command has not run."""
import os
import termios
from errno import EACCES, EAGAIN, EINVAL, EIO, EMFILE, ENOMEM, ENOSPC, ENOSYS

import pytest

from support import hosts
from support.hosts import CLONE_NEWNET, CLONE_NEWUSER, KILL, Fault, failing, faults
from support.terminal import Terminal
from support.toolbox import call_numbers

PR_SET_NO_NEW_PRIVS, CLONE_VM, SIOCSIFFLAGS = 38, 0x100, 0x8914

SHARED_STEPS = {
    "channel": ("spawn-failed", Fault("socketpair", EMFILE)),
    "keeper": ("spawn-failed", Fault("clone", EAGAIN)),
    "keeper-signals": ("spawn-failed", Fault("signalfd4", ENOMEM)),
    "keeper-killed": ("spawn-failed", Fault("prctl", KILL).when(0, PR_SET_NO_NEW_PRIVS)),
    "command": ("spawn-failed", Fault("clone", EAGAIN).with_flag(0, CLONE_VM)),
    "command-killed": ("spawn-failed", Fault("seccomp", KILL)),
    "no-new-privs": ("privileges-failed", Fault("prctl").when(0, PR_SET_NO_NEW_PRIVS)),
    "capabilities": ("privileges-failed", Fault("capset")),
    "landlock-create": ("landlock-failed", Fault("landlock_create_ruleset", ENOMEM).when(2, 0)),
    "landlock-rule": ("landlock-failed", Fault("landlock_add_rule", ENOMEM)),
    "landlock-enforce": ("landlock-failed", Fault("landlock_restrict_self")),
    "seccomp": ("seccomp-failed", Fault("seccomp", EINVAL)),
}
NAMESPACE_STEPS = {
    "create": ("namespaces-refused", Fault("clone").with_flag(0, CLONE_NEWUSER)),
    "limit": ("namespaces-refused", Fault("clone", ENOSPC).with_flag(0, CLONE_NEWUSER)),
    # The id maps are the only existing files that cordon opens just for writing.
    "id-map": ("id-map-failed", Fault("openat", EACCES, 2, os.O_ACCMODE | os.O_CREAT, os.O_WRONLY)),
    **{call: ("mount-failed", Fault(call))
       for call in ("mount", "open_tree", "mount_setattr", "move_mount", "fsopen", "fsconfig", "fsmount")},
    "root": ("root-failed", Fault("chroot"), Fault("pivot_root")),
    "network": ("network-failed", Fault("unshare").with_flag(0, CLONE_NEWNET)),
    "loopback": ("network-failed", Fault("ioctl").when(1, SIOCSIFFLAGS)),
}


def assert_stops(box, code, *injected, options=()):
    before = box.snapshot()
    # A killed process must leave no core file either.
    message = box.refuses_to_start(code, *options, under=["prlimit", "--core=0", *failing(box, *injected)])
    assert (box.snapshot(), box.processes()) == (before, [])
    return message


@pytest.mark.parametrize("step", SHARED_STEPS)
def test_a_failed_step_stops_the_run(any_box, step):
    if step.startswith("landlock"):
        hosts.need_landlock(2 if any_box.backend == "namespaces" else 1)
    code, fault = SHARED_STEPS[step]
    message = assert_stops(any_box, code, fault)
    assert fault.error == KILL or os.strerror(fault.error) in message


@pytest.mark.backends("namespaces")
@pytest.mark.parametrize("options", [[], ["--strict"]], ids=["default", "strict"])
@pytest.mark.parametrize("step", NAMESPACE_STEPS)
def test_a_failed_namespace_step_stops_the_run(box, step, options):
    code, *injected = NAMESPACE_STEPS[step]
    assert os.strerror(injected[0].error) in assert_stops(box, code, *injected, options=options)


@pytest.mark.parametrize("step", NAMESPACE_STEPS)
def test_left_to_choose_cordon_falls_back_from_a_refused_namespace_step(world, step):
    hosts.need_landlock()
    result = world.denies('echo x >> once; echo x > "$O/new"', under=failing(world, *NAMESPACE_STEPS[step][1:]),
                          may_change=["once"])
    assert (result.one("start")["backend"], world.read("once")) == ("landlock", "x\n")


@pytest.mark.parametrize("step", ["no-new-privs", "landlock-enforce", "seccomp"])
def test_best_effort_does_not_excuse_a_failed_step(world, step):
    hosts.need_landlock(2)
    code, fault = SHARED_STEPS[step]
    assert os.strerror(fault.error) in assert_stops(world, code, fault, options=["--best-effort"])


def test_a_passing_shortage_is_no_reason_to_fall_back(world):
    hosts.need_backend(world, "namespaces")
    assert os.strerror(ENOMEM) in assert_stops(world, "mount-failed", Fault("open_tree", ENOMEM))


@pytest.mark.backends("namespaces")
def test_strict_stops_if_the_hosts_tree_cannot_be_detached(box):
    assert "root" in assert_stops(box, "root-failed", Fault("umount2"), options=["--strict"])


@pytest.mark.backends("namespaces")
def test_a_working_directory_that_cannot_be_entered_stops_the_run(box):
    assert "working directory" in assert_stops(box, "bad-cwd", Fault("chdir", EACCES))


def test_a_deleted_working_directory_stops_the_run(box):
    launcher = ["bash", "-c", 'mkdir gone; cd gone; rmdir ../gone; exec "$@"', "-"]
    assert "working directory" in box.refuses_to_start("bad-cwd", "-w", box.ws, under=launcher)


@pytest.mark.backends("namespaces")
def test_an_inherited_directory_that_does_not_exist_inside_stops_the_run(box):
    launcher = ["bash", "-c", 'exec "$@" 30<"$O"', "-"]
    assert "directory" in box.refuses_to_start("descriptors-failed", "--strict", under=launcher)


@pytest.mark.backends("landlock")
def test_private_directories_that_cannot_be_made_stop_the_run(box):
    calls = [call for call in ("mkdir", "mkdirat") if call in call_numbers()]
    assert os.strerror(ENOSPC) in assert_stops(box, "scratch-failed", *faults(ENOSPC, *calls), options=["--strict"])


def test_private_directories_get_no_guessable_name(box):
    assert "private" in assert_stops(box, "scratch-failed", Fault("getrandom", ENOSYS), options=["--strict"])


def test_private_directories_go_when_a_later_step_fails(box):
    tmpdir = box.mkdir(box.outside / "tmp")
    box.refuses_to_start("seccomp-failed", "--strict", env={"TMPDIR": tmpdir}, under=failing(box, Fault("seccomp")))
    assert list(tmpdir.iterdir()) == []


def test_a_terminal_that_cannot_be_set_up_stops_the_run(box):
    launcher = failing(box, Fault("ioctl", EIO).when(1, termios.TIOCSCTTY))
    terminal = Terminal(box, box.argv("echo x > ran", "--ask"), under=launcher)
    assert terminal.wait() == 125 and "cordon: terminal-failed: " in terminal.transcript
    assert not (box.ws / "ran").exists()


@pytest.mark.one_user
def test_running_out_of_memory_stops_the_run(world):
    for number in range(3000):
        world.write(f"{number:x<200}")
    launcher = ["prlimit", f"--data={1 << 20}"]
    world.run(["true"], under=launcher).ok()
    assert "memory" in world.refuses_to_start("out-of-memory", "--hide", "**/*x", under=launcher)


def test_under_any_limit_on_descriptors_the_command_is_confined_or_does_not_run(box):
    box.write(box.home / ".aws/credentials", "secret\n")
    box.repository()
    script = ["/bin/sh", "-c", 'echo ran; read line < ~/.aws/credentials && echo "$line"; mkdir "$O/new"; exit 0']
    statuses = set()
    for limit in [*range(3, 24), 64]:
        result = box.call(box.argv(script, "--quiet"), under=["prlimit", f"--nofile={limit}"])
        assert (result.code, result.out) in [(125, ""), (0, "ran\n")], f"with a limit of {limit}: {result}"
        assert not (box.outside / "new").exists()
        statuses.add(result.code)
    assert statuses == {0, 125}
