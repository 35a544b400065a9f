"""What `checkout` and `try` print, ask and refuse."""
import base64
import json
import os
import re

import pytest

from support.terminal import CTRL_D, Terminal

from .checkouts import BASES, Checkout, kinds, listed, project, store

pytestmark = pytest.mark.unprivileged
QUESTION = r"Apply these changes\?.*: "


@kinds("copy")
def test_json_has_the_documented_fields(world, checkout):
    checkout.do("echo new >new; mkdir empty; rm old; ln -s text old")
    (entry,) = listed(world)
    assert isinstance(entry.pop("created"), int)
    assert entry == {"name": "work", "kind": "copy", "state": "open", "workspace": str(world.ws),
                     "path": str(checkout.path), "applies": 0, "isRepository": True}
    assert checkout.json("path") == {"path": entry["path"], "notes": []}
    assert base64.b64decode(checkout.json("diff")["patch"]) == checkout.call("diff").stdout
    assert checkout.json("diff", "--name-status") == {
        "changes": [{"status": "A", "path": "new"}, {"status": "T", "path": "old"}], "others": 1, "notes": []}
    assert checkout.apply() == {"conflicts": [], "changed": 3, "notes": []}
    assert world.cordon("checkout", "list").ok().split() == ["work", "copy", "applied", str(world.ws)]
    assert checkout.json("discard") == {"notes": []}
    assert checkout.json("undo", status=125)["error"]["code"] == "no-checkout"
    assert world.read("new") == "new\n"


def test_bad_words_are_refused(world):
    names = ["", ".", "..", "../x", "a/b", ".a", "a b", "a@b", "é", "a\x1b[2J", "x" * 65]
    for words in [*(["new", name] for name in names), [], ["aply", "a"], ["new"], ["new", "a", "b"], ["list", "a"],
                  ["new", "a", "--kind", "zfs"], ["diff", "a", "--force"], ["apply", "a", "--commit", " "]]:
        assert "\x1b" not in world.cordon("checkout", *words).failed_with("usage")
    assert listed(world) == []
    Checkout.new(world, name="x" * 64)


@kinds(*BASES)
def test_a_name_is_taken_once_in_each_workspace(world, checkout):
    checkout.do("echo new >new")
    checkout.call("new", "--kind", "copy").failed_with("checkout-exists")
    elsewhere = world.mkdir("../elsewhere")
    for action in ("path", "diff", "apply", "undo", "discard"):
        assert str(world.ws) in checkout.call(action, cwd=elsewhere).failed_with("no-checkout")
    world.refuses_to_start("no-checkout", "--checkout", "work", cwd=elsewhere)
    assert Checkout.new(world, cwd=elsewhere).changes() == []
    assert (len(listed(world)), len(listed(world, "--global")), checkout.changes()) == (1, 2, ["A new"])


def test_a_replaced_workspace_is_refused_until_it_is_back(world, checkout):
    checkout.do("echo new >new")
    world.host("mv project away; cp -a away project", cwd="..")
    for action in ("diff", "apply", "undo"):
        checkout.call(action).failed_with("workspace-moved")
    world.refuses_to_start("workspace-moved", "--checkout", "work")
    assert checkout.state == "moved" and (checkout.path / "new").exists()
    world.host("rm -rf project; mv away project", cwd="..")
    assert checkout.apply()["changed"] == 1


def test_checkouts_are_not_stored_in_their_workspace(world):
    result = Checkout(world).call("new", env={"XDG_STATE_HOME": world.ws / "state"})
    assert result.code == 125 and "set XDG_STATE_HOME" in result.err and os.listdir(world.ws) == []


@kinds("copy")
@pytest.mark.parametrize("name", ["checkout.json", "base"])
def test_a_damaged_checkout_keeps_its_files_and_can_be_discarded(world, checkout, name):
    checkout.do("echo new >new")
    tree = checkout.path
    os.truncate(tree.parent / name, 20)
    assert "damaged" in checkout.call("apply").failed_with("checkout-failed")
    checkout.call("new").failed_with("checkout-exists")
    assert world.read(tree / "new") == "new\n" and checkout.state == ("open" if name == "base" else "damaged")
    checkout.call("discard").ok()
    assert not tree.exists()


@kinds("overlay")
def test_a_newer_format_is_left_alone(world, checkout):
    meta = checkout.path.parent / "checkout.json"
    meta.write_text(json.dumps({**json.loads(meta.read_text()), "version": 2}))
    for action in ("diff", "apply", "discard"):
        checkout.call(action).failed_with("checkout-too-new")
    assert meta.exists()


@kinds("overlay")
def test_a_patch_on_a_terminal_is_coloured_and_stays_text(world, checkout):
    checkout.do(r"printf '\033]0;title\007\n' >old")
    for env in ({}, {"NO_COLOR": "1"}):
        terminal = Terminal(world, [world.program, "checkout", "diff", "work"], env=env)
        assert terminal.wait() == 0 and ("\x1b[31m-old" in terminal.transcript) == (not env)
        assert "title" in terminal.transcript and "\x1b]" not in terminal.transcript
    assert b"\n+\x1b]0;title\x07\n" in checkout.call("diff").stdout


def test_try_without_a_terminal_keeps_the_checkout(world, kind):
    project(world)
    Checkout.new(world, kind).call("discard").ok()
    result = world.cordon("try", "--kind", kind, "--", "sh", "-c", "echo out; echo new >new; exit 3", input=b"y\n")
    assert (result.code, result.out) == (3, "out\n") and "A\tnew\n" in result.err and not (world.ws / "new").exists()
    assert Checkout(world, re.search(r"kept in checkout (\S+);", result.err)[1]).changes() == ["A new"]


@pytest.mark.parametrize("command, kept", [("cat old", 0), ("mkdir empty", 1), ("git commit -qm x --allow-empty", 1)])
def test_try_discards_only_a_checkout_with_no_work_in_it(world, command, kept):
    project(world)
    world.cordon("try", "--", "sh", "-c", command).ok()
    assert len(list(store(world).glob("try-*"))) == kept


@pytest.mark.parametrize("answer, states", [("y\n", ["applied"]), ("no\n", []), ("\n", ["open"]), (CTRL_D, ["open"])])
def test_try_on_a_terminal_asks(world, answer, states):
    terminal = Terminal(world, [world.program, "try", "--", "sh", "-c", "echo new >new"])
    for typed, shown in (("what\n", ""), ("d\n", r"\+new"), (answer, "")):
        terminal.expect(QUESTION)
        terminal.type(typed)
        terminal.expect(shown)
    assert terminal.wait() == 0
    assert [entry["state"] for entry in listed(world)] == states
    assert (world.ws / "new").exists() == (states == ["applied"])


def test_what_was_typed_ahead_is_no_answer(world):
    terminal = Terminal(world, [world.program, "try", "--", "sh", "-c", "echo new >new; read line"])
    terminal.type("for the command\ny\n")
    terminal.expect(QUESTION)
    terminal.type("k\n")
    assert terminal.wait() == 0 and not (world.ws / "new").exists()
