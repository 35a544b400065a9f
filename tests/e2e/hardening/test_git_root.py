"""A `.git` that someone else could have put above the workspace does not widen it."""
import os

import pytest

from support.accounts import unprivileged_account

PLANT = "mkdir -p .git/objects; touch .git/HEAD"


def test_a_git_directory_in_the_temporary_directory_does_not_widen_strict(box):
    box.env["TMPDIR"] = box.outside
    work = box.mkdir(box.outside / "work")
    box.run(f'cd "$TMPDIR"; {PLANT}').ok()
    box.denies('cat "$O/file"', "--strict", cwd=work, says="Permission denied|No such file")


def test_a_git_directory_in_a_sticky_directory_does_not_widen(box):
    work = box.mkdir(box.outside / "work")
    box.host(PLANT, cwd=box.outside)
    box.run("echo x > ../file", cwd=work).ok()
    box.outside.chmod(0o1777)
    box.denies("echo y > ../file", cwd=work)


@pytest.mark.as_root
def test_a_strangers_git_directory_does_not_widen(box):
    work = box.mkdir(box.outside / "work")
    box.host(PLANT, cwd=box.outside)
    os.chown(box.outside / ".git", unprivileged_account().uid, -1)
    box.denies("echo x > ../file", cwd=work)


@pytest.mark.as_root
def test_root_widens_to_a_checkout_that_another_user_owns(box):
    box.repository()
    box.host(["chown", "-R", unprivileged_account().uid, "."])
    box.run("echo x > ../top", cwd="src").ok()
    assert box.read("top") == "x\n"


def test_a_repository_inside_the_temporary_directory_widens(box):
    root = box.repository(box.in_tmp() / "clone")
    assert box.run("echo x > ../top; cat ../README", "--strict", cwd=root / "src").ok() == "readme\n"
