"""A file that cannot be looked at does not pass for an absent one."""
import errno
import itertools
import os

import pytest

from hardening.mounts import made_up_files
from support import hosts

from . import ways

pytestmark = pytest.mark.one_user


def failing(path, calls, error, turn="1+"):
    injection = f"inject={calls}:error={error}:when={turn}"
    return [hosts.need_program("strace"), "-o", os.devnull, "-P", path, "-e", injection]


@pytest.mark.parametrize("error", ["EIO", "ESTALE", "ENOTCONN", "EINTR"])
def test_git_is_guarded_whichever_look_at_it_fails(world, error):
    trial = ways.Trial(world)
    for turn in itertools.count(1):
        has_run, outcome = trial.take(ways.run, f"look {turn}", under=failing(world.ws / ".git", "%%stat", error, turn))
        if has_run:
            break
        assert os.strerror(getattr(errno, error)) in outcome.text and ".git" in outcome.text
    assert turn > 2


@pytest.mark.parametrize("call, error", [("openat", "ENFILE"), ("openat", "EIO"), ("read", "EIO")])
def test_the_accounts_home_is_not_forgotten(world, call, error):
    world.run("true").ok()
    result = world.run("true", under=failing("/etc/passwd", call, error))
    assert result.code == 125 and os.strerror(getattr(errno, error)) in result.err


def test_a_work_tree_on_a_dead_mount_stops_only_a_run_that_could_write_it(world):
    world.repository()
    linked = world.outside / "linked"
    world.host(["git", "worktree", "add", "-q", linked])
    dead = failing(linked, "%%stat", "ENOTCONN")
    world.run("true", under=dead).ok()
    assert str(linked) in world.refuses_to_start("bad-path", "--write", world.outside, under=dead)


def test_a_directory_that_a_pattern_cannot_search_is_hidden_whole(world):
    world.write("mount/.env", "private words")
    assert world.host("cat mount/.env") == "private words"
    dead = failing(world.ws / "mount", "getdents64", "ENOTCONN")
    result = world.run("cat mount/.env", "--hide", "**/.env", under=dead)
    assert result.all("start") and result.code == 1 and not result.out


def test_so_is_one_with_an_entry_of_unknown_type(world):
    launcher = made_up_files(world, world.ws / "mount", "untyped")
    result = world.run("cat mount/sub/.env", "--hide", "**/.env", under=launcher)
    assert result.all("start") and result.code == 1 and not result.out
    assert world.host("cat mount/sub/.env", under=launcher) == "token"
