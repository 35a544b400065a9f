"""Checkouts as version 1 of the format stores them. Later releases must open these, so the literals never change."""
import json
import os

import pytest

from . import trees
from .checkouts import Checkout, store

# type, mode, owner, group, size, modification time, inode, change time, blob
ABSENT = "0 0 0 0 0 0 0 0 0"
OLD = "1 644 {owner} 4 1700000000000000000 0 0 a1"
NEW = "1 755 {owner} 4 1700000001000000000 0 0 a2"
BASE = f"B {OLD} {ABSENT}\0\0changed\0B {OLD} {ABSENT}\0\0later\0end\n"
JOURNAL = (f"S {OLD} {NEW}\0\0changed\0S {ABSENT} {NEW}\0\0added\0"
           f"B {NEW} {ABSENT}\0\0added\0B {NEW} {ABSENT}\0\0changed\0end\n")
META = ('{{"version": 1, "kind": "{kind}", "root": {root}, "workspace": {root}, "worktreeEntry": null, '
        '"sharedObjects": null, "isRepository": false, "created": 1700000000, "rootInode": {inode}, "rootBirth": 0}}\n')
BEFORE = {"changed": ("-rw-r--r--", b"old\n"), "later": ("-rw-r--r--", b"old\n")}


def stored(world, kind, journal):
    """An apply has changed one file and added one. A third has changed in the checkout since."""
    number = 0xcbf29ce484222325
    for byte in os.fsencode(world.ws):
        number = (number ^ byte) * 0x100000001b3 % 2**64
    directory, owner = store(world) / f"work@{number:016x}", f"{world.account.uid} {world.account.gid}"
    meta = META.format(kind=kind, root=json.dumps(str(world.ws)), inode=world.ws.stat().st_ino)
    for name, content in {"checkout.json": meta, "base": BASE.format(owner=owner), journal: JOURNAL.format(owner=owner),
                          "blobs/00000000000000a1": "old\n", "blobs/00000000000000a2": "new\n",
                          "tree/later": "newer\n", world.ws / "later": "old\n"}.items():
        world.write(directory / name, content)
    for root in (world.ws, directory / "tree"):
        for name in ("changed", "added"):
            world.write(root / name, "new\n", 0o755)
    for name in ("work", "users"):
        world.mkdir(directory / name)
    return Checkout(world)


@pytest.mark.parametrize("kind", ["overlay", "copy"])
def test_version_1_is_run_applied_and_undone(world, kind):
    checkout = stored(world, kind, "applied-1")
    assert (checkout.state, checkout.changes()) == ("applied", ["M later"])
    assert checkout.do("cat later") == "newer\n"
    checkout.apply()
    assert world.read("later") == "newer\n"
    checkout.undo()
    checkout.undo()
    assert trees.read(world.ws) == BEFORE
    assert checkout.changes() == ["A added", "M changed", "M later"]


@pytest.mark.parametrize("journal", ["applying", "undoing"])
def test_an_unfinished_journal_of_version_1_is_recovered(world, journal):
    assert stored(world, "copy", journal).state == "open"
    assert trees.read(world.ws) == BEFORE
