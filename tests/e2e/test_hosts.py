"""Hosts that refuse something: cordon falls back and says what is lost, or refuses. It never runs a command bare."""
import errno
import re

import pytest

from support import hosts
from support.hosts import CONTAINER, NO_LANDLOCK, NO_MOUNTS, NO_NAMESPACES, Fault, failing
from support.world import python, shell

ESCAPE = 'touch a "$O/b"'
NEW_LISTENER = 8
LAUNCHERS = {
    "mounts-refused": lambda world: failing(world, *NO_MOUNTS),
    "namespaces-refused": lambda world: failing(world, *NO_NAMESPACES),
    "container": lambda world: failing(world, *CONTAINER),
    "user-namespaces-disabled": hosts.without_user_namespaces,
}


def assert_confined(world, *options, **keywords):
    result = world.denies(ESCAPE, *options, may_change=["a"], **keywords)
    (world.ws / "a").unlink()
    return result


def test_namespaces_are_preferred(world):
    hosts.need_backend(world, "namespaces")
    assert assert_confined(world).one("start")["backend"] == "namespaces"


@pytest.mark.parametrize("host", LAUNCHERS)
def test_without_namespaces_landlock_confines_and_the_loss_is_named(world, host):
    hosts.need_landlock()
    launcher = LAUNCHERS[host](world)
    result = assert_confined(world, under=launcher)
    assert result.one("start")["backend"] == "landlock" and "pid-isolation" in result.lost
    world.refuses_to_start("protection-lost", "--require", under=launcher)


@pytest.mark.parametrize("host", LAUNCHERS)
def test_without_namespaces_git_commits_and_hooks_stay_guarded(world, host):
    hosts.need_landlock(2)
    launcher = LAUNCHERS[host](world)
    world.repository()
    world.run("echo x > new; git add -A; git commit -qm second", under=launcher).ok()
    assert world.host("git log --format=%s") == "second\nfirst\n"
    world.denies("echo x > .git/hooks/pre-commit", under=launcher)


def test_a_back_end_that_was_asked_for_is_not_replaced(world):
    world.refuses_to_start("namespaces-refused", "--backend", "namespaces", under=failing(world, *NO_NAMESPACES))
    world.refuses_to_start("landlock-failed", "--backend", "landlock", under=failing(world, *NO_LANDLOCK))


@pytest.mark.parametrize("error", [errno.ENOSYS, errno.EOPNOTSUPP], ids=["missing", "disabled"])
def test_without_landlock_namespaces_confine_and_the_losses_are_named(world, error):
    hosts.need_backend(world, "namespaces")
    result = assert_confined(world, under=failing(world, *hosts.faults(error, *hosts.LANDLOCK_CALLS)))
    assert result.one("start")["backend"] == "namespaces" and {"signals", "absent-guards"} <= result.lost


@pytest.mark.parametrize("options", ["", "--best-effort", "--mode read-only"])
def test_with_no_back_end_nothing_runs(world, options):
    launcher = failing(world, *NO_NAMESPACES, *NO_LANDLOCK)
    assert "doctor" in world.refuses_to_start("no-backend", *options.split(), under=launcher)


def test_full_access_needs_no_back_end(world):
    launcher = failing(world, *NO_NAMESPACES, *NO_LANDLOCK)
    assert world.run("echo ran", "--mode", "danger-full-access", under=launcher).ok() == "ran\n"


def test_cordon_needs_no_other_program(box):
    box.denies(["/bin/sh", "-c", 'echo x > "$O/f"'], env={"PATH": ""})
    trace = box.root / "trace"
    box.run(["/bin/true"], under=[hosts.need_program("strace"), "-fqq", "-e", "execve,execveat", "-o", trace]).ok()
    assert len(re.findall(r"execve(at)?\(", trace.read_text())) == len(["cordon", "true"])


@pytest.mark.backends("namespaces")
def test_a_container_that_masks_part_of_proc_needs_no_flag(any_box):
    launcher = hosts.with_mounts(any_box, "--ro-bind", any_box.outside / "file", "/proc/version")
    assert any_box.run("grep Name /proc/self/status", under=launcher).ok() == "Name:\tgrep\n"
    result = assert_confined(any_box, under=launcher)
    assert result.one("start")["backend"] == "namespaces" and "pid-isolation" in result.lost
    any_box.refuses_to_start("protection-lost", "--require", under=launcher)


@pytest.mark.backends("namespaces")
def test_a_mount_beneath_a_read_only_directory_is_read_only(any_box):
    mount_point, content = any_box.mkdir(any_box.outside / "mnt"), any_box.mkdir(any_box.outside / "content")
    any_box.denies('echo x > "$O/mnt/new"', under=hosts.with_mounts(any_box, "--bind", content, mount_point))


def test_a_mount_beneath_the_workspace_is_there_and_writable(any_box):
    launcher = hosts.with_mounts(any_box, "--bind", any_box.outside, any_box.mkdir("volume"))
    assert any_box.run("cat volume/file; echo x > volume/new", under=launcher).ok() == "original\n"
    assert any_box.read(any_box.outside / "new") == "x\n"


def test_where_no_listener_can_be_had_the_loss_is_named(box):
    launcher = failing(box, Fault("seccomp", errno.EINVAL).with_flag(1, NEW_LISTENER))
    assert "denial-records" in assert_confined(box, under=launcher).lost


@pytest.mark.parametrize("abi", [1, 2, 3, 4, 5, 6, 8])
def test_an_older_landlock_confines_and_names_what_it_lacks(any_box, abi):
    hosts.need_landlock(abi)
    any_box.env["CORDON_LANDLOCK_ABI"] = abi
    assert ("signals" in assert_confined(any_box).lost) == (abi < 6)
    any_box.denies(["cat", any_box.write(any_box.home / ".netrc", "secret\n")])


def test_a_nested_cordon_cannot_widen_the_outer_one(any_box):
    hosts.need_landlock(2)
    inner = shell([any_box.program, "run", "--write", any_box.outside, "-c", ESCAPE])
    any_box.denies(inner, may_change=["a"])
    assert (any_box.ws / "a").exists()


def test_a_nested_cordon_can_narrow(any_box):
    hosts.need_landlock(2)
    result = any_box.run([any_box.program, "run", "--mode", "read-only", "--", *python("open('new', 'w')")])
    assert result.code == 1 and "PermissionError" in result.err and not (any_box.ws / "new").exists()
