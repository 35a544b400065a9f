"""One command cannot put a submodule or a git directory out of the next one's sight."""
import struct

import pytest

from support.world import PINNED, python

from .locks import assert_refused_while_locked

pytestmark = pytest.mark.unprivileged

SET_ACL = "import os, sys; os.setxattr('sub', 'system.posix_acl_access', bytes.fromhex(sys.argv[1]))"
# A version, and then the owner, the group and others, each with no rights.
EMPTY_ACL = struct.pack("<I" + "HHi" * 3, 2, 0x01, 0, -1, 0x04, 0, -1, 0x20, 0, -1)


def add_submodule(box):
    box.repository(box.outside / "library")
    box.repository()
    box.host('git -c protocol.file.allow=always submodule -q add "$O/library" sub', env={"GIT_TEMPLATE_DIR": ""})


def embed(box, parent, name):
    """A submodule that keeps its git directory in its own work tree."""
    box.repository(f"{parent}/{name}")
    box.host(f"git submodule -q add https://example.test/{name} {name}", cwd=parent)


@pytest.mark.parametrize("command", ["chmod 000 sub", "chmod u-x sub", "chmod u-r .git/modules", "chmod 600 .git",
                                     python(SET_ACL, EMPTY_ACL.hex())], ids=["none", "x", "r", "git", "acl"])
def test_a_directory_above_a_guard_cannot_be_locked(box, command):
    add_submodule(box)
    box.denies(command)


def test_other_changes_of_mode_work(box):
    add_submodule(box)
    script = "chmod 700 sub; chmod -R go-rwx sub/src; chmod 000 src; stat -c %a sub sub/src src; chmod 755 src"
    assert box.run(script).ok().split() == ["700", "700", "0"]


@pytest.mark.parametrize("directory, mode", [("sub", "0"), ("inner", "0"), (".git", "600"), (".git/modules", "300"),
                                             (".git/worktrees", "300")])
def test_one_that_is_locked_already_stops_the_run(world, directory, mode):
    add_submodule(world)
    world.host("git worktree add -q inner")
    assert_refused_while_locked(world, world.ws / directory, mode=mode)


@pytest.mark.parametrize("script", [": > .gitmodules", "rm .gitmodules", "sed -i /path/d .gitmodules"])
def test_the_list_that_alone_leads_to_a_submodule_cannot_be_changed(box, script):
    box.repository()
    embed(box, ".", "a")
    box.denies(script, says=PINNED)


def test_submodules_of_such_a_submodule_are_guarded(box):
    box.repository()
    embed(box, ".", "a")
    embed(box, "a", "b")
    for path in ("a/.git/hooks/pre-commit", "a/b/.git/hooks/pre-commit", "a/.gitmodules"):
        box.denies(f"echo planted > {path}")
    box.run("git -C a/b commit -qm second --allow-empty").ok()


def test_the_list_of_ordinary_submodules_can_be_changed_and_their_guards_stay(box):
    add_submodule(box)
    box.run(": > .gitmodules").ok()
    box.denies("echo planted > sub/.git")
