"""Which kind a checkout gets, and of which workspaces."""
import errno
import os

import pytest

from support import hosts

from . import mounts, trees
from .checkouts import BASES, Checkout, await_no_process, git_state, kinds, listed, need_kind, project

pytestmark = pytest.mark.unprivileged


def with_daemon(world, directory, script):
    world.write(directory / "fuse-overlayfs", f"#!/bin/sh\n{script}\n", 0o755)
    return {"PATH": f"{directory}:{world.env['PATH']}"}


def without_overlays(world):
    """The kernel's needs extended attributes."""
    return hosts.failing(world, *hosts.faults(errno.EOPNOTSUPP, "setxattr"))


def test_the_first_kind_that_works_is_taken_and_kept(world):
    need_kind(world, "fuse")
    project(world)
    made = [Checkout.new(world, name="a"), Checkout.new(world, name="b", under=without_overlays(world)),
            Checkout.new(world, name="c", under=hosts.without_user_namespaces(world))]
    assert [each.kind for each in made] == [entry["kind"] for entry in listed(world)] == ["overlay", "fuse", "copy"]
    assert [Checkout(world, name).do("stat -f -c %T .") for name in "ab"] == ["overlayfs\n", "fuseblk\n"]


def test_without_the_fuse_device_the_next_kind_is_a_copy(world):
    need_kind(world, "fuse")
    mounts.stage_fuse(world, 0o600)
    assert Checkout.new(world, under=without_overlays(world)).kind == "copy"
    Checkout(world, "named").call("new", "--kind", "fuse").failed_with("checkout-not-mounted")
    assert [entry["name"] for entry in listed(world)] == ["work"]


@pytest.mark.parametrize("script", ["exit 1", "sleep 600"], ids=["fails", "hangs"])
def test_a_daemon_that_does_not_work_is_ended_and_passed_over(world, script):
    need_kind(world, "fuse")
    env = with_daemon(world, world.root / "bin", f'touch "$O/started"; {script}')
    assert Checkout.new(world, env=env, under=without_overlays(world)).kind == "copy"
    assert (world.outside / "started").exists()
    await_no_process(world)


@kinds("fuse")
def test_a_daemon_that_fails_later_runs_nothing_and_loses_nothing(world, checkout):
    checkout.do("echo new >new")
    world.refuses_to_start("checkout-not-mounted", "--checkout", "work",
                           env=with_daemon(world, world.root / "bin", "exit 1"))
    assert checkout.do("cat new") == "new\n"


@pytest.mark.parametrize("place", ["workspace", "tmp"])
def test_a_daemon_that_a_command_could_have_written_is_not_started(world, place):
    env = with_daemon(world, world.ws / "bin" if place == "workspace" else world.in_tmp(), 'touch "$O/started"')
    Checkout.new(world, "fuse", env=env).do("true")
    assert not (world.outside / "started").exists()


def test_a_workspace_with_a_mount_inside_is_copied_with_it(world):
    world.write(mounts.tmpfs(world, "mounted") / "file", "inside\n")
    checkout = Checkout.new(world)
    assert (checkout.kind, checkout.do("cat mounted/file")) == ("copy", "inside\n")


def test_a_worktree_starts_from_the_commit_and_shares_only_references(world):
    project(world)
    world.host("echo mine >old; echo mine >mine; echo mine >a.log")
    before, checkout = git_state(world), Checkout.new(world, "worktree")
    assert checkout.do("cat old; test ! -e mine -a ! -e a.log") == "old\n"
    checkout.do("git commit -qm inside --allow-empty; git tag t")
    assert checkout.run("git update-ref refs/heads/main HEAD").code != 0
    assert git_state(world) == before and world.host("git log -1 --format=%s t") == "inside\n"


def test_a_worktree_needs_a_repository_with_a_commit(world):
    for _ in range(2):
        Checkout(world).call("new", "--kind", "worktree").failed_with("git-failed")
        world.host("git init -q")
    assert listed(world) == []


@pytest.mark.parametrize("form", ["linked", "submodule"])
def test_a_workspace_whose_repository_lies_elsewhere(world, kind, form):
    project(world, "../origin")
    world.host("git -C ../origin worktree add -q -b side ../project/in" if form == "linked" else
               "git init -q; git -c protocol.file.allow=always submodule add -q ../origin in")
    checkout = Checkout.new(world, kind, cwd="in")
    checkout.do("echo new >new; git add new; git commit -qm inside")
    assert world.host("git status --short; git log --format=%s", cwd="in") == "first\n"
    checkout.apply("--commit", "applied")
    assert world.host("git status --short; git log --format=%s; cat new", cwd="in") == "applied\nfirst\nnew\n"


@kinds(*BASES)
def test_a_subdirectory_gets_a_checkout_of_its_repository(world, kind):
    project(world)
    assert Checkout.new(world, kind, cwd="d/sub").do("pwd; rm g ../../old") == f"{world.ws}/d/sub\n"
    assert Checkout(world).changes() == ["D d/sub/g", "D old"]


@kinds("overlay", "fuse", "copy")
def test_a_workspace_in_tmp_with_an_odd_name_and_no_repository(box, kind):
    workspace = box.write(box.in_tmp() / os.fsdecode(b"a,b:c\\ %41\n\xff") / "file", "old\n").parent
    checkout = Checkout.new(box, kind, cwd=workspace)
    checkout.do('echo new >"$PWD/file"')
    assert trees.read(workspace) == {"file": ("-rw-r--r--", b"old\n")}
    checkout.call("apply", "--commit", "message").failed_with("git-failed")
    checkout.apply()
    assert box.read(workspace / "file") == "new\n"


def test_a_workspace_of_another_group_is_copied(world):
    if os.geteuid() != 0:
        pytest.skip("needs root, to give the workspace away")
    need_kind(world, "fuse")
    os.chown(world.ws, -1, 0)
    assert Checkout.new(world).kind == "copy"
    assert "group" in Checkout(world, "named").call("new", "--kind", "overlay").failed_with("checkout-not-mounted")
