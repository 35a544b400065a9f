"""Where a checkout meets a rare state of the workspace, or its own protections meet ordinary work."""
import itertools
import os

import pytest

from support import hosts

from . import mounts
from .checkouts import LAYERS, Checkout, edit, edited, kinds, project, resume, store

KILLED = 137
COMMIT = ["--commit", "work"]


def during(checkout, command, users_work):
    child = checkout.start(command)
    checkout.world.host(users_work)
    resume(child)


@pytest.mark.parametrize("part", ["lfs", "rr-cache", "logs"])
@pytest.mark.parametrize("is_mounted", [True, False], ids=["mounted", "at its own path"])
def test_a_symlink_in_the_repository_opens_nothing_to_a_worktree(world, part, is_mounted):
    hosts.need_backend(world, "namespaces")
    project(world)
    outside = world.mkdir(world.home / "outside")
    checkout = Checkout.new(world, "worktree", under=[] if is_mounted else hosts.without_user_namespaces(world))
    world.run(f"rm -rf .git/{part}; ln -s {outside} .git/{part}").ok()
    world.host(f"touch {outside}/users")
    result = checkout.run(f"cat old; touch {outside}/planted")
    assert (result.code, result.out, os.listdir(outside)) == (1, "old\n", ["users"]), str(result)


@kinds("fuse")
def test_a_forged_whiteout_removes_no_protected_directory(checkout, world):
    world.mkdir("empty")
    checkout.do("mkdir .wh.empty .wh.d; touch new", "--read", "empty", "--hide", "d")
    assert checkout.apply()["changed"] == 1
    assert world.host("ls empty d").split() == ["d:", "f", "sub", "empty:"]


@kinds(*LAYERS)
def test_new_files_at_every_level_put_no_other_file_in_doubt(checkout, world):
    world.host("echo built >d/sub/a.log; echo built >d/b.log")
    during(checkout, "rm d/sub/a.log; echo more >>d/b.log; chmod +x d/f", "touch top d/mine d/sub/mine")
    answer = checkout.apply()
    assert (answer["changed"], answer["notes"]) == (3, [])


@kinds("overlay")
def test_a_directory_that_is_swapped_beyond_the_landmarks_is_in_doubt(checkout, world):
    deep = "/".join("x" * 40)
    world.host(f"mkdir -p {deep} ../other; echo first >{deep}/f; echo ours >../other/f")
    during(checkout, f"echo theirs >>{deep}/f", f"mv {deep} ../gone; mv ../other {deep}; touch {deep}/later")
    assert checkout.conflicts() == [f"{deep}/f"]


@kinds("overlay")
def test_work_that_is_stashed_during_the_command_stays_out_of_a_commit(checkout, world):
    world.host(edit(18, "private"))
    during(checkout, edit(2, "theirs"), "git stash -q")
    assert checkout.conflicts("apply", *COMMIT) == ["text"]
    assert "the last commit stands in" in checkout.apply()["notes"][0]


@kinds("overlay")
def test_work_that_is_committed_during_the_command_is_built_on(checkout, world):
    during(checkout, edit(2, "theirs"), f"{edit(18, 'ours')}; git commit -qam ours")
    checkout.apply(*COMMIT)
    assert world.host("git show HEAD:text") == edited(theirs=2, ours=18)


@kinds("overlay")
def test_a_name_that_was_applied_and_given_up_starts_from_the_workspace_again(checkout, world):
    checkout.do("rm old; touch new")
    checkout.apply()
    checkout.do("touch old; rm old")
    world.write("old", "ours\n")
    checkout.do("rm old")
    assert checkout.changes() == ["D old"]
    checkout.apply()
    checkout.undo()
    assert world.read("old") == "ours\n"


@pytest.mark.as_root
def test_hard_links_in_a_workspace_that_is_on_an_overlay_are_replaced(world):
    layers = mounts.tmpfs(world, world.root / "layers")
    world.host("mkdir lower upper work; cd lower; echo a >a; echo b >b; ln a a2; ln b b2", cwd=layers)
    mounts.mount("test", world.ws, "overlay",
                 options=f"lowerdir={layers}/lower,upperdir={layers}/upper,workdir={layers}/work,index=off")
    checkout = Checkout.new(world, "copy")
    checkout.do("echo theirs >a; rm b")
    assert checkout.apply()["changed"] == 2
    assert world.host("ls -A; cat a a2").split() == ["a", "a2", "b2", "theirs", "a"]


@kinds("copy")
@pytest.mark.one_user
@pytest.mark.parametrize("work", ["echo theirs >old", "rm old"])
def test_a_write_to_a_file_that_a_killed_apply_had_moved_aside_survives(checkout, world, work):
    checkout.do(work)
    notes = []
    for step in itertools.count(1):
        world.host("echo old >old")
        with open(world.ws / "old", "a") as held:
            if checkout.call("apply", under=[world.toolbox.program("fail_at_step"), "kill", step]).code != KILLED:
                break
            if os.fstat(held.fileno()).st_nlink == 0:
                break
            held.write("precious\n")
        notes += checkout.json("diff")["notes"]
        assert world.host("grep -lr precious . --exclude-dir=.git; rm -f cordon-kept-*"), f"step {step}"
        assert not list(world.ws.glob(".cordon-*"))
    assert any("as cordon-kept-" in note for note in notes)


@kinds("copy")
@pytest.mark.parametrize("users_work", ["git checkout -qb topic", "git commit -q --amend -m mine"])
def test_an_undo_that_was_cut_short_is_given_up_once_the_user_has_gone_on(checkout, world, users_work):
    checkout.do(edit(2, "theirs"))
    checkout.apply(*COMMIT)
    (journal,) = store(world).glob("*/applied-1")
    journal.rename(journal.with_name("undoing"))
    world.host(users_work)
    before = checkout.workspace_state(), world.host("git rev-parse main")
    assert checkout.json("diff")["notes"] == ["an undo of work was cut short, and is given up now"]
    assert (checkout.workspace_state(), world.host("git rev-parse main")) == before


@kinds("copy")
def test_the_journal_of_a_workspace_that_has_moved_goes_only_by_force(checkout, world):
    checkout.do("rm old")
    checkout.apply()
    (journal,) = store(world).glob("*/applied-1")
    journal = journal.rename(journal.with_name("applying"))
    world.ws.rename(world.ws.with_name("moved"))
    world.mkdir(".")
    assert "--force" in checkout.call("discard").failed_with("checkout-failed")
    assert journal.exists()
    checkout.call("discard", "--force").ok()
    assert not journal.exists()


@kinds("copy")
def test_a_merge_that_fails_is_no_conflict(checkout, world):
    checkout.do(f"{edit(2, 'theirs')}; {edit(2, 'theirs', 'binary')}")
    world.host(f"{edit(18, 'ours')}; {edit(18, 'ours', 'binary')}")
    assert checkout.conflicts() == ["binary"]
    failing = world.write(world.home / "bin/git", f"""#!/bin/sh
        case "$*" in *merge-file*) echo no room >&2; exit 255; esac
        PATH={world.env["PATH"]} exec git "$@"
        """, 0o755)
    result = checkout.call("apply", env={"PATH": f"{failing.parent}:{world.env['PATH']}"})
    assert "no room" in result.failed_with("git-failed")


@kinds(*LAYERS)
@pytest.mark.parametrize("work, left", [("rm -r d; mkdir d; mv d n", "n old"), ("mv d n; mv n d; mv d n", "n old"),
                                        ("rm old; mkdir old; mv old n", "d n")])
def test_renaming_a_directory_brings_nothing_deleted_back(checkout, work, left):
    checkout.do(work)
    assert checkout.do("echo [dno]*") == f"{left}\n"
