"""The user goes on working while a command runs in a checkout, between its commands, and during an apply."""
import itertools

import pytest

from .checkouts import BASES, LAYERS, TEXT, Checkout, edit, edited, kinds, project, resume

NOT_REACHED = 99


def during(checkout, command, users_work):
    child = checkout.start(command)
    checkout.world.host(users_work)
    resume(child)


@pytest.mark.one_user
@pytest.mark.parametrize("action, work", [("apply", "echo theirs >old"), ("apply", "rm old"), ("undo", "echo x >old")])
def test_an_edit_at_any_step_survives(world, action, work):
    project(world)
    checkout = Checkout.new(world, "copy")
    checkout.do(f"echo new >earlier; {work}")
    statuses = set()
    for step in itertools.count(1):
        world.host("rm -f earlier; echo old >old")
        if action == "undo":
            checkout.apply()
        result = checkout.call(action, under=[world.toolbox.program("fail_at_step"), "edit", step],
                               env={"EDITED": str(world.ws / "old")})
        if result.code == NOT_REACHED:
            break
        statuses.add(result.code)
        if "edited" in result.out:
            assert world.read("old").endswith("edited\n"), f"step {step}: {result}"
        assert not list(world.ws.glob(".cordon-*"))
        if checkout.state == "applied":
            world.host(f"echo old >old; {work}")
            checkout.undo()
    assert 0 in statuses and (action == "undo" or 125 in statuses)


@kinds(*LAYERS)
def test_an_edit_during_the_command_is_merged_from_the_last_commit(checkout, world):
    during(checkout, edit(2, "theirs"), edit(18, "ours"))
    assert "the last commit stands in" in checkout.apply()["notes"][0]
    assert world.read("text") == edited(theirs=2, ours=18)


@kinds(*LAYERS)
@pytest.mark.parametrize("command, users_work, path", [
    ("echo theirs >>d/f", "mv d ../gone; mv ../other d; touch d/later", "d/f"),
    ("echo theirs >>text", "mv text renamed", "text"),
    ("echo theirs >>text", "chmod 600 text", "text"),
    ("git checkout -q old", "touch old", "old"),
    ("rm text", "echo ours >>text", "text"),
], ids=["swapped directory", "rename", "mode", "reverted", "deleted"])
def test_other_work_during_the_command_is_a_conflict(checkout, world, command, users_work, path):
    world.host("mkdir ../other; echo ours >../other/f; echo uncommitted >>old")
    during(checkout, command, users_work)
    assert checkout.conflicts() == [path]


@kinds("overlay")
def test_work_beside_a_change_is_no_conflict(checkout, world):
    during(checkout, "rm d/f; echo theirs >>d/sub/g; echo new >d/new", "touch top d/mine d/sub/mine")
    assert checkout.apply()["changed"] == 3
    assert world.host("ls d; cat d/sub/g").split() == ["mine", "new", "sub", "g", "theirs"]


@kinds("overlay")
def test_uncommitted_work_stays_out_of_a_commit_whose_base_is_in_doubt(checkout, world):
    world.host(edit(18, "private"))
    during(checkout, edit(2, "theirs"), "touch text")
    assert checkout.conflicts("apply", "--commit", "work") == ["text"]
    checkout.apply()
    assert world.read("text") == edited(theirs=2, private=18)


@kinds("overlay")
def test_a_file_made_while_its_directory_was_away_has_no_base(checkout, world):
    checkout.do("echo theirs >>d/f")
    world.host("mv d ../away")
    checkout.do("echo theirs >d/new")
    world.host("mv ../away d; echo ours >d/new")
    checkout.do("true")
    assert checkout.conflicts() == ["d/new"]


@kinds("overlay")
def test_a_name_that_the_checkout_gave_up_starts_from_the_workspace_again(checkout, world):
    checkout.do("mkdir n; touch y")
    checkout.do("rm -r n y")
    world.host("mkdir n; echo ours >n/u; echo ours >y")
    checkout.do("rm n/u; echo theirs >>y")
    assert checkout.changes() == ["D n/u", "M y"]
    assert checkout.apply()["changed"] == 2


@kinds("overlay")
def test_a_deletion_in_a_directory_that_both_made_is_not_dropped(checkout, world):
    checkout.do("mkdir n; touch n/theirs")
    world.host("mkdir n; echo ours >n/ours")
    checkout.do("rm n/ours")
    assert checkout.conflicts() == ["n/ours"]


@kinds(*BASES)
def test_a_file_with_a_name_like_the_temporary_one_stays(checkout, world):
    world.write(".cordon-apply", TEXT)
    checkout.do("echo theirs >old")
    checkout.apply()
    assert world.read(".cordon-apply") == TEXT
