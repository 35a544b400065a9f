"""Applies, undos and trials that meet a repository in an unusual state."""
import pytest

from .checkouts import BASES, KINDS, Checkout, edit, git_state, kinds, listed, project, store

COMMIT = ["--commit", "work"]


@kinds("copy")
@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock"])
def test_an_undo_that_meets_a_lock_changes_nothing(checkout, world, lock):
    checkout.do(edit(2, "theirs"))
    checkout.apply(*COMMIT)
    before = checkout.workspace_state()
    locked = world.write(f".git/{lock}")
    assert lock in checkout.call("undo").failed_with("git-failed")
    assert (checkout.state, checkout.workspace_state()) == ("applied", before)
    locked.unlink()
    assert checkout.undo()["changed"] == 1


@kinds("copy")
def test_an_undo_that_was_cut_short_is_given_up_beneath_a_later_commit(checkout, world):
    checkout.do(edit(2, "theirs"))
    checkout.apply(*COMMIT)
    (journal,) = store(world).glob("*/applied-1")
    journal.rename(journal.with_name("undoing"))
    world.host("git commit -q --allow-empty -m later")
    before = checkout.workspace_state()
    assert checkout.json("diff")["notes"] == ["an undo of work was cut short, and is given up now"]
    assert (checkout.state, checkout.workspace_state()) == ("applied", before)


@kinds("copy")
def test_a_damaged_journal_holds_up_nothing_else(checkout, world):
    world.write(checkout.path.with_name("applying"), "junk")
    assert checkout.path.is_dir()
    other = Checkout(world, "other")
    assert "checkout work is still interrupted" in other.json("new")["notes"][0]
    assert "--force" in checkout.call("discard").failed_with("checkout-failed")
    checkout.call("discard", "--force").ok()
    assert [entry["name"] for entry in listed(world)] == ["other"]


@kinds("copy")
def test_there_is_no_commit_in_the_middle_of_a_merge(checkout, world):
    checkout.do("touch new")
    world.host("git checkout -qb topic; git commit -q --allow-empty -m topic; git checkout -q main;"
               "git merge -q --no-ff --no-commit topic")
    before = checkout.workspace_state()
    assert "MERGE_HEAD" in checkout.call("apply", *COMMIT).failed_with("git-failed")
    assert checkout.workspace_state() == before


@kinds("copy")
@pytest.mark.parametrize("staged, work, path", [("mkdir z; touch z/s", "touch z", "z/s"),
                                                ("touch z", "mkdir z; touch z/s", "z")])
def test_a_commit_does_not_displace_what_is_staged(checkout, world, staged, work, path):
    world.host(f"{staged}; git add z; rm -r z")
    checkout.do(work)
    assert checkout.conflicts("apply", *COMMIT) == [path]


@kinds("copy")
@pytest.mark.parametrize("marks, tag", [(["skip-worktree"], "S"), (["assume-unchanged"], "h"),
                                        (["skip-worktree", "assume-unchanged"], "s")])
def test_an_entrys_marks_outlast_a_commit_and_its_undo(checkout, world, marks, tag):
    world.host("; ".join(f"git update-index --{mark} text" for mark in marks))
    before = git_state(world)
    checkout.do(edit(2, "theirs"))
    checkout.apply(*COMMIT)
    assert world.host("git ls-files -v text; git diff --cached") == f"{tag} text\n"
    checkout.undo()
    assert (world.host("git ls-files -v text"), git_state(world)) == (f"{tag} text\n", before)


@kinds("copy")
def test_a_path_that_git_refuses_is_named(checkout):
    checkout.do("touch .git:stream new")
    assert checkout.apply(*COMMIT)["notes"] == [".git:stream is not in the commit: git refuses it"]


@kinds(*BASES)
def test_an_apply_says_that_a_new_repository_stays_behind(world, kind):
    checkout = Checkout.new(world, kind)
    checkout.do("git init -q --template=; touch new; git add new; git commit -qm first")
    assert "stay there" in checkout.apply()["notes"][0]
    assert world.host("ls -A") == "new\n"


@pytest.mark.parametrize("kind, directory", [*((kind, ".") for kind in KINDS), *((kind, "inner") for kind in BASES)])
def test_a_trial_that_only_commits_is_kept(world, kind, directory):
    project(world)
    world.host("git init -q --template= inner")
    Checkout.new(world, kind).call("discard").ok()
    world.cordon("try", "--kind", kind, "--", "git", "-C", directory, "status").ok()
    assert listed(world) == []
    world.cordon("try", "--kind", kind, "--", "git", "-C", directory, "commit", "--allow-empty", "-m", "work").ok()
    assert len(listed(world)) == 1
