"""
Every action is cut short at one step after another. Afterwards the next call leaves the old state or the new one.
The longer sweeps take a sample of the steps, unless CHECKOUT_EVERY_STEP is set.
"""
import itertools
import os

import pytest

from . import mounts, trees
from .checkouts import KINDS, Checkout, edit, edited, git_state, kinds, listed, need_kind, project, store

pytestmark = pytest.mark.usefixtures("in_memory")

KILLED, NOT_REACHED = 137, 99
WORK = f"""{edit(2, 'theirs')}; rm -r d/sub; echo file >d/sub; chmod 555 d; rm old; mkdir -p old/in
           echo new >old/in/new; chmod 500 old; ln -s text link; chmod +x binary"""
COMMIT = ["--commit", "work"]
AT_REST = {"base", "blobs", "caches", "checkout.json", "git", "gitfile", "head", "lock", "tree", "users", "users.lock",
           "work"}


def at(world, fault, step):
    return [world.toolbox.program("fail_at_step"), fault, step]


def steps(stride):
    return itertools.count(1) if os.environ.get("CHECKOUT_EVERY_STEP") else itertools.count((stride + 1) // 2, stride)


class Sweep:
    """A checkout with work in it, of a workspace with staged and unstaged work, and the two states to be in."""

    def __init__(self, world, kind, options):
        self.world, self.options = world, options
        world.env.update(GIT_AUTHOR_DATE="@1700000000 +0000", GIT_COMMITTER_DATE="@1700000000 +0000")
        project(world)
        self.checkout = Checkout.new(world, kind)
        self.checkout.do(WORK)
        world.host(f"{edit(10, 'staged')}; git add text; {edit(18, 'unstaged')}")
        self.changes, self.old = self.checkout.changes(), self.look()
        self.apply()
        self.new = self.look()
        assert world.read("text") == edited(theirs=2, staged=10, unstaged=18)
        self.checkout.undo()

    def apply(self):
        self.checkout.apply(*self.options)

    def look(self):
        return trees.read(self.world.ws), self.options and git_state(self.world)

    def cut(self, fault, step, action, *options):
        """Gives None once the action has fewer steps."""
        words = ["list"] if action == "list" else [action, self.checkout.name, *options]
        result = self.world.cordon("checkout", *words, under=at(self.world, fault, step))
        assert result.code in (0, NOT_REACHED, KILLED if fault == "kill" else 125), f"step {step}: {result}"
        return None if result.code == NOT_REACHED else result

    def recover(self, step):
        """Makes the next call, and gives the state."""
        state = self.checkout.state
        assert state in ("open", "applied"), f"step {step}: {self.checkout.call('diff')}"
        files, git = self.new if state == "applied" else self.old
        found = self.look()
        assert (trees.differences(found[0], files), found[1]) == ({}, git), f"step {step}: {state}"
        assert list(self.world.ws.glob(".git/**/*.lock")) == [], f"step {step}"
        return state

    def turning_point(self, state):
        """The last step at which a killed apply comes to be `open`, or the first for `applied`."""
        def is_before(step):
            self.cut("kill", step, "apply", *self.options)
            found = self.recover(step)
            if found == "applied":
                self.checkout.undo()
            return found != "applied"
        low, high = 1, 512
        while low + 1 < high:
            middle = (low + high) // 2
            low, high = (middle, high) if is_before(middle) else (low, middle)
        return low if state == "open" else high

    def assert_still_works(self):
        if self.checkout.state == "applied":
            self.checkout.undo()
        assert self.checkout.changes() == self.changes
        self.apply()
        assert self.recover("last") == "applied"
        assert self.checkout.stored() - AT_REST == {"applied-1"}
        self.world.host("git fsck --no-dangling")


def sweeps(first, other):
    """Once the changes are found, the kinds differ little, so each takes one fault, at steps this far apart."""
    return pytest.mark.parametrize("kind, options, fault, stride", [
        ("overlay", [], "kill", 1), ("overlay", COMMIT, "kill", first), ("copy", [], "fail", first),
        ("copy", COMMIT, "fail", other), ("fuse", [], "fill", first), ("worktree", COMMIT, "fill", other),
    ], ids=lambda value: ("commit" if value else "plain") if isinstance(value, list) else None)


@pytest.mark.unprivileged
@sweeps(5, 13)
def test_an_apply_that_is_cut_short_is_whole_or_not_at_all(world, kind, options, fault, stride):
    sweep, cuts = Sweep(world, kind, options), 0
    for step in steps(stride):
        if not (result := sweep.cut(fault, step, "apply", *options)):
            break
        cuts += result.code != 0
        if "the workspace is as it was" in result.err:
            assert sweep.look() == sweep.old, f"step {step}"
        state = sweep.recover(step)
        assert result.code != 0 or state == "applied", f"step {step}: {result}"
        if state == "applied":
            sweep.checkout.undo()
    assert cuts > 3
    sweep.assert_still_works()


@pytest.mark.unprivileged
@sweeps(5, 9)
def test_an_undo_that_is_cut_short_is_finished(world, kind, options, fault, stride):
    sweep, states = Sweep(world, kind, options), ["open"]
    for step in steps(stride):
        if states[-1] == "open":
            sweep.apply()
        if not (result := sweep.cut(fault, step, "undo")):
            break
        states.append(sweep.recover(step))
        assert result.code != 0 or states[-1] == "open", f"step {step}: {result}"
    assert states.count("open") > 2
    sweep.assert_still_works()


@pytest.mark.unprivileged
@pytest.mark.parametrize("options, fault, state, stride", [
    ([], "kill", "open", 2), (COMMIT, "kill", "open", 11), (COMMIT, "fill", "open", 11), (COMMIT, "kill", "applied", 1),
], ids=["plain", "commit", "full", "finishing"])
def test_a_recovery_that_is_cut_short_is_taken_up_again(world, options, fault, state, stride):
    sweep = Sweep(world, "overlay", options)
    last = sweep.turning_point(state)
    for step in steps(stride):
        sweep.cut("kill", last, "apply", *options)
        assert "applying" in sweep.checkout.stored()
        is_cut = sweep.cut(fault, step, "list")
        assert sweep.recover(step) == state
        if state == "applied":
            sweep.checkout.undo()
        if not is_cut:
            break
    assert step > 2
    sweep.assert_still_works()


def interrupted_apply(world):
    """All its files are in place."""
    sweep = Sweep(world, "copy", [])
    sweep.cut("kill", sweep.turning_point("open"), "apply")
    assert sweep.look() == sweep.new
    return sweep


@pytest.mark.as_root
def test_a_file_that_was_changed_after_the_crash_is_left_as_it_is(world):
    sweep = interrupted_apply(world)
    world.write("text", "later\n")
    world.write("old/in/mine", "later\n")
    notes = "\n".join(sweep.checkout.json("path")["notes"])
    assert "text has changed meanwhile" in notes and "rolled back" in notes
    assert world.read("text") == world.read("old/in/mine") == "later\n"
    assert world.read("d/sub/g") == "g\n" and not os.path.lexists(world.ws / "link")


@pytest.mark.one_user
@pytest.mark.parametrize("words", [["checkout", "new", "other"], ["checkout", "discard", "work"],
                                   ["run", "--checkout", "work", "--", "true"]], ids=lambda words: words[1])
def test_other_calls_recover_too(world, words):
    sweep = interrupted_apply(world)
    result = world.cordon(*words)
    assert result.code == 0 and "rolled back" in result.err
    assert sweep.look() == sweep.old


def assert_no_litter(world):
    assert [name for name in os.listdir(store(world)) if not name.startswith(".lock@")] == []
    assert world.host("git worktree list --porcelain").count("worktree ") == 1


@pytest.mark.unprivileged
@pytest.mark.parametrize("fault", ["kill", "fill"])
@kinds(*KINDS)
def test_a_new_that_is_cut_short_leaves_all_of_a_checkout_or_none(world, kind, fault):
    need_kind(world, kind)
    project(world)
    before, checkout = (trees.read(world.ws), git_state(world)), Checkout(world)
    for step in steps({"copy": 19, "worktree": 7}.get(kind, 3)):
        result = checkout.call("new", "--kind", kind, under=at(world, fault, step))
        assert result.code in (0, NOT_REACHED, KILLED if fault == "kill" else 125), f"step {step}: {result}"
        if not listed(world):
            assert result.code in (KILLED, 125), f"step {step}"
            Checkout.new(world, kind)
        assert checkout.changes() == [], f"step {step}"
        checkout.call("discard").ok()
        assert_no_litter(world)
        if result.code == NOT_REACHED:
            break
    assert step > 10 and (trees.read(world.ws), git_state(world)) == before


@pytest.mark.unprivileged
@pytest.mark.parametrize("kind, stride", [("overlay", 2), ("copy", 13), ("worktree", 5)])
def test_a_discard_that_is_killed_leaves_all_of_the_checkout_or_none(world, kind, stride):
    project(world)
    for step in steps(stride):
        checkout = Checkout.new(world, kind)
        world.write(checkout.path / "new", "work\n")
        result = checkout.call("discard", under=at(world, "kill", step))
        if listed(world):
            assert checkout.changes() == ["A new"], f"step {step}"
            checkout.do("git status")
        else:
            Checkout.new(world, kind)
        checkout.call("discard").ok()
        assert_no_litter(world)
        if result.code != KILLED:
            break
    assert step > 5 and result.code == NOT_REACHED


@pytest.mark.as_root
@pytest.mark.parametrize("options", [[], COMMIT], ids=["plain", "commit"])
@pytest.mark.parametrize("full", ["workspace", "state"])
def test_a_disk_that_is_really_full_loses_nothing(world, full, options):
    sweep = Sweep(world, "overlay", options)
    disk = world.ws if full == "workspace" else world.env["XDG_STATE_HOME"]
    for spare in itertools.count():
        usage = os.statvfs(disk)
        mounts.resize(disk, (usage.f_blocks - usage.f_bfree + spare) * usage.f_frsize)
        result = sweep.checkout.call("apply", *options)
        mounts.resize(disk, "64m")
        assert (result.code, sweep.recover(spare)) in ((0, "applied"), (125, "open")), str(result)
        if result.code == 0:
            break
    assert spare > 0
    sweep.assert_still_works()
