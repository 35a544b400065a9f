"""
Random changes, in a checkout and in a plain directory. CHECKOUT_SEEDS=FIRST-LAST tries those seeds in place of the
usual few.
"""
import os
import re
from pathlib import Path

import pytest

from support.world import python

from . import trees
from .checkouts import Checkout

PROGRAM = Path(__file__).with_name("random_changes.py").read_text()
FIRST, LAST = map(int, os.environ.get("CHECKOUT_SEEDS", "1-1").split("-"))


@pytest.fixture(params=range(FIRST, LAST + 1))
def seed(request, kind, account):
    """Each kind and user gets other changes."""
    return f"{request.param}-{kind}-{account.name}"


def changes(seed, count, tag):
    return python(PROGRAM, seed, count, tag)


def start(world, kind, seed):
    """A checkout, and a plain twin of its workspace."""
    plain = world.mkdir(world.root / "plain")
    world.host(changes(seed, 14, "start"))
    if kind == "worktree":
        world.host("find . -mindepth 1 -type d -empty -delete")
    world.host(f"cp -a . {plain}; git init -q --template=; git add -A; git commit -qm first")
    return Checkout.new(world, kind), plain


def change_both(checkout, plain, seed, count):
    command = changes(seed, count, "theirs")
    expected = checkout.world.host(command, cwd=plain)
    assert checkout.do(command).splitlines() == expected.splitlines(), expected


def assert_diff_is_gits(checkout, before, after):
    world = checkout.world
    old = trees.write_for_git(world, world.root / "diff/old", before)
    trees.write_for_git(world, world.root / "diff/new", after)
    statuses = world.host("git init -q --template= --bare git; export GIT_DIR=$PWD/git; git --work-tree=old add -A; "
                          "old=$(git write-tree); rm -f git/index; git --work-tree=new add -A; "
                          "git diff --name-status --no-renames $old $(git write-tree)", cwd=old.parent)
    gits, listed = statuses.splitlines(), checkout.call("diff", "--name-status").ok().splitlines()
    assert [line for line in listed if line in gits] == gits
    # Bits that git does not store are applied, and so are listed.
    files = trees.for_git(before).items() & trees.for_git(after).items()
    assert [line[0] for line in listed if line not in gits] == ["M" for path, _ in files if before[path] != after[path]]
    patch = checkout.call("diff")
    assert patch.code == 0, str(patch)
    world.host(["git", "apply", "--allow-empty", "--whitespace=nowarn"], cwd=old, input=patch.stdout)
    assert trees.differences(trees.for_git(trees.read(old)), trees.for_git(after)) == {}
    world.host(["rm", "-r", old.parent])


def assert_workspace(world, expected):
    assert trees.differences(trees.read(world.ws), expected) == {}


def test_a_checkout_acts_as_a_plain_directory_through_diffs_applies_and_undos(world, kind, seed):
    checkout, plain = start(world, kind, seed)
    states = [trees.read(world.ws)]
    for turn in range(2):
        for run in range(2):
            change_both(checkout, plain, f"{seed}.{turn}.{run}", 20)
        assert_workspace(world, states[-1])
        states.append(trees.read(plain))
        assert_diff_is_gits(checkout, *states[-2:])
        assert checkout.apply()["notes"] == []
        assert_workspace(world, states[-1])
        assert checkout.changes() == []
    for state in states[1::-1]:
        checkout.undo()
        assert_workspace(world, state)
    change_both(checkout, plain, seed, 0)
    assert_diff_is_gits(checkout, states[0], states[2])
    checkout.apply()
    assert_workspace(world, states[2])


def lines_by(tag, tree):
    contents = b"".join(content for _, content in tree.values() if isinstance(content, bytes))
    return set(re.findall(rb"%s \S+ \d+\n" % tag.encode(), contents))


def test_changes_on_both_sides_are_merged_or_refused_and_none_is_lost(world, kind, seed):
    checkout, plain = start(world, kind, seed)
    change_both(checkout, plain, f"{seed}.theirs", 8)
    theirs = trees.read(plain)
    world.host(changes(f"{seed}.ours", 4, "ours"))
    ours = trees.read(world.ws)

    result = checkout.call("apply", "--json")
    assert result.code in (0, 1), str(result)
    if result.code == 0:
        assert lines_by("ours", trees.read(world.ws)) == lines_by("ours", ours)
    else:
        assert result.json()["conflicts"]
        assert_workspace(world, ours)
        checkout.apply("--force")
    assert lines_by("theirs", trees.read(world.ws)) == lines_by("theirs", theirs)
    if checkout.state == "applied":
        checkout.undo()
    assert_workspace(world, ours)
