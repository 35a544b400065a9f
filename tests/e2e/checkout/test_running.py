"""Commands in a checkout."""
import os
import signal

import pytest

from support import hosts
from support.world import DENIED, HIDDEN, python, shell

from . import trees
from .checkouts import (BASES, LAYERS, TEXT, Checkout, await_no_process, edit, edited, git_state, kinds, project,
                        resume)

RENAME = shell(python("import os; os.rename('d', 'e')"))


def test_a_command_works_at_the_workspaces_path_and_leaves_it_alone(box, checkout):
    before = checkout.workspace_state()
    result = checkout.run(f'pwd -P; echo new >"$W/new"; rm old; {RENAME}; git add -A; git commit -qm inside')
    assert (result.ok(), result.one("start")["backend"]) == (f"{box.ws}\n", box.backend)
    assert checkout.workspace_state() == before
    assert checkout.do("cat new e/sub/g; git log --format=%s; git status --short") == "new\ng\ninside\nfirst\n"
    checkout.apply()
    assert (box.read("e/f"), box.read("e/sub/g"), box.read("new")) == ("f\n", "g\n", "new\n")
    assert not (box.ws / "d").exists() and git_state(box) == before[1]


@kinds(*LAYERS)
@pytest.mark.parametrize("options", [[], ["--no-supervisor"]], ids=["supervised", "unsupervised"])
def test_a_directory_that_mv_has_moved_arrives_whole(world, checkout, options):
    checkout.do("mv d e", *options)
    assert checkout.changes() == ["D d/f", "D d/sub/g", "A e/f", "A e/sub/g"]
    checkout.apply()
    assert world.read("e/f") == "f\n" and not (world.ws / "d").exists()


def test_a_directory_that_is_made_anew_loses_its_old_files(world, checkout):
    checkout.do("rm -r d; mkdir d; touch d/new")
    assert checkout.changes() == ["D d/f", "A d/new", "D d/sub/g"]
    checkout.apply()
    assert os.listdir(world.ws / "d") == ["new"]


@pytest.mark.unprivileged
@kinds(*LAYERS)
def test_without_the_supervisor_a_directory_is_not_renamed(checkout):
    assert "Invalid cross-device link" in checkout.run(RENAME, "--no-supervisor").err
    assert checkout.changes() == []


@pytest.mark.unprivileged
def test_the_policy_holds_inside(box, checkout):
    checkout.do('cat old; echo more >>text; git status')
    for command, options, says in [
        ('echo x >"$O/file"', [], DENIED), ("cat old", ["--hide", "old"], HIDDEN),
        ("echo x >>text", ["--mode", "read-only"], DENIED), ('cat "$O/file"', ["--strict"], HIDDEN),
        (f"cat {checkout.path}/../checkout.json", [], HIDDEN), ("echo {} >.cordon.json", [], DENIED),
    ]:
        result = checkout.run(f"cat d/f; {command}", *options)
        assert result.code != 0 and result.out == "f\n" and any(word in result.err for word in says.split("|")), result
    assert checkout.changes() == ["M text"] and box.read(box.outside / "file") == "original\n"


@pytest.mark.unprivileged
@kinds(*BASES)
def test_what_an_approver_grants_is_in_the_checkout_too(box, checkout):
    judge = box.write(box.root / "bin/judge", "#!/bin/sh\nexit 0\n", 0o755)
    checkout.do('echo x >>"$W/old"; echo granted >"$O/file"', "--mode", "read-only", "--ask-command", judge)
    assert (box.read("old"), box.read(box.outside / "file"), checkout.changes()) == ("old\n", "granted\n", ["M old"])


@pytest.mark.unprivileged
def test_commands_at_once_see_each_other_and_keep_the_checkout_busy(box, checkout):
    first = checkout.start("test ! -e second; echo 1 >first", "cat second")
    second = checkout.start("echo 2 >second; grep -q 1 first", "cat third")
    assert checkout.state == "busy" and checkout.changes() == ["A first", "A second"]
    assert resume(first) == "2\n"
    checkout.do("echo 3 >third")
    assert resume(second) == "3\n"
    assert checkout.apply()["changed"] == 3


@pytest.mark.unprivileged
@kinds("overlay")
def test_a_busy_checkout_is_not_applied_undone_or_discarded(world, checkout):
    command = checkout.start("echo new >new")
    attempts = [world.spawn([world.program, "checkout", action, "work"]) for action in ("apply", "undo", "discard")]
    for attempt in attempts:
        assert attempt.communicate()[1].startswith(b"cordon: checkout-busy: ") and attempt.returncode == 125
    resume(command)
    assert checkout.changes() == ["A new"] and not (world.ws / "new").exists()


@kinds(*LAYERS)
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def test_no_mount_or_daemon_outlives_a_command(world, checkout, number):
    command = checkout.start(edit(2, "theirs"))
    assert f" {world.ws} " not in world.host("cat /proc/self/mounts")
    command.send_signal(number)
    command.wait()
    await_no_process(world)
    assert checkout.do("cat text") == edited(theirs=2)
    await_no_process(world)
    checkout.apply()
    assert world.read("text") == edited(theirs=2)


@pytest.mark.unprivileged
def test_only_an_overlay_shows_later_edits_and_no_kind_takes_them_back(world, checkout):
    checkout.do("cat old; echo new >new")
    world.write("old", "later\n")
    assert checkout.do("cat old") == ("later\n" if checkout.kind in LAYERS else "old\n")
    assert checkout.changes() == ["A new"]
    assert ("old" in trees.read(checkout.path)) == (checkout.kind not in LAYERS)
    checkout.apply()
    assert world.read("old") == "later\n"


@pytest.mark.unprivileged
@pytest.mark.parametrize("when", ["before", "during", "after"])
def test_an_edit_in_the_workspace_is_merged_whenever_it_is_made(world, checkout, when):
    def edit_if(now):
        return now == when and world.host(edit(18, "ours"))
    edit_if("before")
    command = checkout.start(edit(2, "theirs"))
    edit_if("during")
    resume(command)
    edit_if("after")
    checkout.apply()
    assert world.read("text") == edited(theirs=2, ours=18)
    checkout.undo()
    assert world.read("text") == edited(ours=18)


@pytest.mark.unprivileged
@kinds(*BASES)
def test_checkouts_of_one_workspace_are_apart_and_both_land(world, checkout):
    other = Checkout.new(world, checkout.kind, "other")
    command = checkout.start(edit(2, "first"))
    assert other.do(f"cat text; {edit(18, 'second')}") == TEXT
    resume(command)
    for each in (checkout, other):
        each.apply("--commit", each.name)
    assert world.host("git status --short; git show HEAD:text") == edited(first=2, second=18)


@pytest.mark.unprivileged
@kinds("copy", "worktree")
def test_without_namespaces_a_command_runs_at_the_checkouts_own_path(world, kind):
    hosts.need_landlock()
    project(world)
    checkout = Checkout.new(world, kind, under=hosts.failing(world, *hosts.CONTAINER))
    assert checkout.do("pwd; echo new >new; git add -A; git commit -qm inside", cwd="d") == f"{checkout.path}/d\n"
    assert "Permission denied" in checkout.run('echo x >"$W/old"').err
    assert "Permission denied" in checkout.run("cat old", "--hide", "old").err
    checkout.apply()
    assert (world.read("d/new"), world.read("old")) == ("new\n", "old\n")


@pytest.mark.unprivileged
@kinds(*LAYERS)
def test_an_overlay_that_cannot_be_mounted_runs_nothing_but_is_applied(world, checkout):
    checkout.do("rm -r d; mkdir d; echo new >d/new")
    checkout.keywords["under"] = hosts.without_user_namespaces(world)
    world.refuses_to_start("checkout-not-mounted", "--checkout", "work", **checkout.keywords)
    assert checkout.changes() == ["D d/f", "A d/new", "D d/sub/g"]
    checkout.apply()
    assert os.listdir(world.ws / "d") == ["new"]
    checkout.undo()
    assert world.read("d/sub/g") == "g\n"


@pytest.mark.unprivileged
def test_a_file_and_a_directory_are_exchanged_or_left_alone(world, checkout):
    code = "import ctypes; c = ctypes.CDLL(None, use_errno=True); print(c.renameat2(-100, b'old', -100, b'd', 2))"
    works = checkout.do(python(code)) == "0\n"
    assert works == (checkout.kind != "fuse")
    checkout.apply()
    assert world.host("cat d old/sub/g" if works else "cat old d/sub/g") == "old\ng\n"
