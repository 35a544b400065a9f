"""Apply, its commit, and undo."""
import os

import pytest

from . import trees
from .checkouts import BASES, TEXT, Checkout, edit, edited, kinds, project

pytestmark = pytest.mark.unprivileged

# What the checkout does, what the user does, and the path in conflict.
CONFLICTS = [
    (edit(2, "theirs"), edit(2, "ours"), "text"),
    ("echo theirs >>binary", "sed -i s/line.2$/ours/ binary", "binary"),
    (edit(2, "theirs", "untracked"), edit(18, "ours", "untracked"), "untracked"),
    ("echo theirs >both", "echo ours >both", "both"),
    ("rm old", "echo ours >old", "old"),
    ("echo theirs >d/f", "rm d/f", "d/f"),
    ("ln -s theirs link", "ln -s ours link", "link"),
]


@kinds("overlay", "fuse", "copy")
def test_conflicts_are_listed_and_change_nothing_until_forced(world, kind):
    project(world)
    world.write("untracked", TEXT)
    checkout = Checkout.new(world, kind)
    theirs, ours, paths = zip(*CONFLICTS)
    checkout.do("; ".join([*theirs, "echo new >new"]))
    world.host("; ".join([*ours, "echo mine >mine"]))
    before = trees.read(world.ws)
    assert checkout.conflicts() == sorted(paths)
    assert "conflict: d/f: deleted in the workspace" in checkout.call("apply").out
    checkout.apply("--force")
    assert world.host("cat both d/f new mine; readlink link; test ! -e old") == "theirs\ntheirs\nnew\nmine\ntheirs\n"
    assert world.read("text") == world.read("untracked") == edited(theirs=2)
    checkout.undo()
    assert trees.read(world.ws) == before


@kinds(*BASES)
@pytest.mark.parametrize("command, stays", [("rm -r d", True), ("rm -r d; touch d", False)])
def test_a_file_of_yours_in_a_directory_that_goes_is_a_conflict(world, checkout, command, stays):
    checkout.do(command)
    world.write("d/mine", "mine\n")
    assert checkout.conflicts() == ["d/mine"]
    checkout.apply("--force")
    assert (world.ws / "d/mine").exists() == stays and not (world.ws / "d/f").exists()
    checkout.undo()
    assert world.host("cat d/mine d/f") == "mine\nf\n"


@kinds(*BASES)
def test_the_same_change_on_both_sides_is_no_conflict(world, checkout):
    command = "echo same >>binary; rm old; mkdir n; echo same >n/new"
    checkout.do(command)
    world.host(command)
    assert checkout.apply() == {"conflicts": [], "changed": 0, "notes": []}


@kinds(*BASES)
def test_a_replaced_file_is_parted_from_its_links_and_a_sparse_one_stays_sparse(world, checkout):
    os.link(world.ws / "old", world.outside / "link")
    checkout.do("echo new >old; truncate -s 64M sparse; echo end >>sparse")
    checkout.apply()
    assert (world.read("old"), world.read(world.outside / "link")) == ("new\n", "old\n")
    status = (world.ws / "sparse").stat()
    assert status.st_size == (64 << 20) + 4 and status.st_blocks < 2048


def test_guards_special_files_and_special_bits_stay_in_the_checkout(world, checkout):
    checkout.do("echo {} >.cordon.json; mkdir -p n/.git; touch n/.git/config n/ok; mkfifo fifo; echo x >old; "
                "touch program; chmod 6755 program; chmod 1777 n", "--mode", "danger-full-access")
    world.write(world.home / ".config/cordon/config.json", '{"read": ["old"]}')
    notes = checkout.apply()["notes"]
    assert [note.split()[0] for note in notes if "not applied" in note] == [".cordon.json", "fifo", "n/.git", "old"]
    tree = trees.read(world.ws)
    assert not tree.keys() & {".cordon.json", "fifo", "n/.git"} and tree["old"][1] == b"old\n"
    assert (tree["program"][0], tree["n"][0], tree["n/ok"][1]) == ("-rwxr-xr-x", "drwxrwxrwx", b"")


@kinds(*BASES)
def test_no_symlink_is_followed_on_either_side(world, checkout):
    checkout.do('echo theirs >d/file; rm old; ln -s "$O/file" old')
    world.host('rm -r d; ln -s "$O" d')
    assert checkout.conflicts() == ["d"]
    assert "original" not in checkout.call("diff").ok()
    checkout.apply("--force")
    assert world.read("d/file") == "theirs\n" and (world.ws / "old").is_symlink()
    assert trees.read(world.outside) == {"file": ("-rw-r--r--", b"original\n")}


def test_a_commit_has_the_checkouts_work_and_none_of_yours(world, checkout):
    checkout.do(f"{edit(2, 'theirs')}; rm old; echo new >new; echo '*.tmp' >>.gitignore; touch a.log b.tmp")
    world.host(f"{edit(10, 'staged')}; echo mine >mine; git add text mine; {edit(18, 'unstaged')}; echo x >d/f")
    for hook in ("pre-commit", "post-commit", "reference-transaction", "post-index-change"):
        world.write(f".git/hooks/{hook}", '#!/bin/sh\ntouch "$O/hook"\n', 0o755)
    world.host("git config commit.gpgSign true")
    before = checkout.workspace_state()
    commit = checkout.apply("--commit", "-the message")["commit"]
    assert not (world.outside / "hook").exists()
    assert world.host("git log --format=%s; git rev-parse main") == f"-the message\nfirst\n{commit}\n"
    assert world.host("git diff --name-status HEAD^ HEAD") == "M\t.gitignore\nA\tnew\nD\told\nM\ttext\n"
    assert world.host("git status --short --ignored") == " M d/f\nA  mine\nMM text\n!! a.log\n!! b.tmp\n"
    assert world.host("git show HEAD:text :text; cat text") == (
        edited(theirs=2) + edited(theirs=2, staged=10) + edited(theirs=2, staged=10, unstaged=18))
    checkout.undo()
    assert checkout.workspace_state() == before


@kinds(*BASES)
def test_a_change_on_top_of_uncommitted_work_is_not_committed(world, kind):
    project(world)
    world.host(f"{edit(2, 'ours')}; echo mine >untracked")
    checkout = Checkout.new(world, kind)
    checkout.do("echo more >>untracked; echo new >new")
    checkout.apply("--commit", "second")
    assert world.host("git show --format= --name-only; cat untracked") == "new\nmine\nmore\n"
    checkout.do("sed -i s/ours/theirs/ text")
    assert checkout.conflicts("apply", "--commit", "third") == ["text"]


@kinds("overlay")
def test_a_file_that_git_would_filter_is_not_committed(world, checkout):
    checkout.do("echo new >new")
    world.write(".gitattributes", "new filter=secret\n")
    world.host(["git", "config", "filter.secret.clean", 'touch "$O/ran"; cat'])
    assert "filter" in checkout.call("apply", "--commit", "message").failed_with("git-failed")
    assert not (world.outside / "ran").exists() and not (world.ws / "new").exists()


@kinds("overlay")
def test_the_first_commit_of_a_repository_is_made_and_undone(world, kind):
    world.host("git init -q")
    checkout = Checkout.new(world, kind)
    checkout.do("echo new >new")
    checkout.apply("--commit", "first")
    assert world.host("git status --short; git log --format=%s") == "first\n"
    checkout.undo()
    assert world.host("git status --short; git for-each-ref; ls") == ""


@kinds("overlay")
@pytest.mark.parametrize("later, path", [
    ("echo later >old", "old"), ("touch n/mine", "n/mine"), ("chmod +x old", "old"),
    ("echo later >old; git add old; echo theirs >old", "old"),
    ("git commit -qm later --allow-empty", "refs/heads/main"), ("git switch -qc side", "refs/heads/main"),
])
def test_an_undo_destroys_no_later_work(world, checkout, later, path):
    checkout.do("echo theirs >old; mkdir n; touch n/new")
    checkout.apply("--commit", "second")
    world.host(later)
    assert checkout.conflicts("undo") == [path]


@kinds(*BASES)
def test_an_undo_keeps_other_edits_and_the_checkouts_changes(world, checkout):
    checkout.do("echo theirs >old")
    checkout.apply()
    world.write("text", "later\n")
    assert checkout.undo() == {"conflicts": [], "changed": 1, "notes": []}
    assert (world.read("old"), world.read("text"), checkout.changes()) == ("old\n", "later\n", ["M old"])
    assert "no apply to undo" in checkout.call("undo").failed_with("usage")


@kinds("overlay", "fuse", "copy")
def test_nothing_that_a_checkout_has_configured_is_run(world, checkout):
    program = world.write(world.root / "bin/program", '#!/bin/sh\ntouch "$O/ran"\n', 0o755)
    checkout.do(f"echo '* filter=x diff=x merge=x' >.gitattributes; {edit(2, 'theirs')}")
    keys = "core.fsmonitor filter.x.clean diff.x.textconv merge.x.driver"
    checkout.do(f"for key in {keys}; do git config $key {program}; done; git add -A", "--mode", "danger-full-access")
    (world.outside / "ran").unlink()
    world.host(edit(18, "ours"))
    assert "+theirs" in checkout.call("diff").ok()
    checkout.apply("--commit", "second")
    assert world.read("text") == edited(theirs=2, ours=18) and not (world.outside / "ran").exists()


@kinds("overlay")
def test_a_text_of_more_than_16_mib_is_not_merged(world, checkout):
    checkout.do("yes filler | head -c 17M >>text")
    world.host(edit(2, "ours"))
    assert checkout.conflicts() == ["text"]


@kinds("overlay")
def test_a_file_in_a_submodule_is_applied_but_not_committed(world, kind):
    project(world, "../origin")
    world.host("git init -q; git -c protocol.file.allow=always submodule add -q ../origin in; git commit -qm first")
    checkout = Checkout.new(world, kind)
    checkout.do("echo theirs >in/old; echo new >new")
    assert "in/old is not in the commit" in checkout.apply("--commit", "second")["notes"][0]
    assert world.host("git show --format= --name-only; cat in/old") == "new\ntheirs\n"
