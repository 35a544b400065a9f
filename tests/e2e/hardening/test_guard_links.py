"""A guard that is a symlink protects its target, brings nothing of the host's in, and stops no run."""
import os
import tempfile
from pathlib import Path

import pytest

from support import hosts
from support.world import HIDDEN, remove_tree

pytestmark = pytest.mark.unprivileged


def another_terminal(world):
    """Gives the end to type at, and the terminal's path."""
    master, slave = os.openpty()
    world.cleanup.callback(os.close, master)
    world.cleanup.callback(os.close, slave)
    return master, world.own(os.ttyname(slave))


@pytest.mark.backends("namespaces")
@pytest.mark.parametrize("plant", [
    "ln -s /dev/pts .pi", "mkdir .git/modules; ln -s /dev/pts .git/modules/a",
    "git config core.hooksPath /dev/pts", "git config include.path /dev/pts",
])
def test_a_guard_on_the_hosts_terminals_does_not_show_them(box, plant):
    box.repository()
    master, name = another_terminal(box)
    os.write(master, b"first\nsecond\n")
    box.host(plant)
    assert "terminals" not in box.denies(["head", "-n1", name], says=HIDDEN).lost


@pytest.mark.backends("namespaces")
@pytest.mark.parametrize("plant", ["ln -s {} .pi", "git config core.hooksPath {}"])
@pytest.mark.parametrize("target", ["..", ".", "file"])
def test_a_guard_on_the_hosts_shared_memory_does_not_show_it(box, plant, target):
    box.repository()
    shared = box.own(Path(tempfile.mkdtemp(prefix="cordon-e2e-", dir="/dev/shm")))
    box.cleanup.callback(remove_tree, shared)
    box.host(plant.format(os.path.normpath(shared / target)))
    box.denies(["cat", box.write(shared / "file", "private\n")], says=HIDDEN)


@pytest.mark.parametrize("plant", ["ln -s {} .pi", "git config core.hooksPath {}"])
def test_a_guard_on_one_terminal_does_not_choose_the_weaker_back_end(world, plant):
    hosts.need_backend(world, "namespaces")
    world.repository()
    expected = world.run(["true"]).one("start")
    world.host(plant.format(another_terminal(world)[1]))
    result = world.run(["true"])
    assert (result.code, result.one("start"), expected["backend"]) == (0, expected, "namespaces"), str(result)


@pytest.mark.parametrize("link", [".git/hooks/pre-commit", ".husky/pre-commit", ".claude/settings.json", ".pi/tool.ts"])
def test_the_target_of_a_link_in_a_guarded_directory_is_guarded(box, link):
    box.repository()
    box.host("git config core.hooksPath .husky")
    box.symlink(link, box.write("scripts/kept", "original\n"))
    box.denies(f"echo planted > {link}")
    box.denies("echo planted > scripts/kept")
    assert box.run(f"echo x > scripts/other; cat {link}").ok() == "original\n"


def test_a_hook_that_is_a_link_still_runs(box):
    box.repository()
    box.write("scripts/check", "#!/bin/sh\necho checked > result\n", 0o755)
    box.symlink(".git/hooks/pre-commit", "../../scripts/check")
    assert box.run("git commit -qm second --allow-empty; cat result").ok() == "checked\n"


@pytest.mark.parametrize("link", [".pi", ".git/modules/a", ".git/hooks/pre-commit"])
def test_a_link_to_an_impossible_name_stops_no_run_and_stays_in_place(box, link):
    box.repository()
    box.symlink(link, "a" * 300)
    assert box.run("echo x > new; cat new").ok() == "x\n"
    box.denies(["rm", link])
