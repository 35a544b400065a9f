"""The deputy's leave to replace a git config adds no right, and turns no remote into a planted directory."""
import pytest

from support.world import PINNED, python

pytestmark = pytest.mark.unprivileged

REPLACE = """
import os, sys
with open(sys.argv[1], "w") as new:
    new.write(open(sys.argv[2]).read() + "[user]\\nname = Planted\\n")
os.rename(sys.argv[1], sys.argv[2])
"""
ADD_ORIGIN = "git remote add origin https://example.test/a.git"


def test_a_planted_pointer_opens_no_other_repositorys_config(box):
    other = box.repository(box.outside / "other")
    box.repository()
    box.run(f"mkdir -p .git/modules/a; echo {other}/.git > .git/modules/a/commondir").ok()
    box.denies(python(REPLACE, "new", other / ".git/config"), says=PINNED, may_change=["new"])


def test_read_only_mode_keeps_the_config_from_a_file_in_a_writable_place(box):
    box.repository()
    box.denies(python(REPLACE, box.outside / "new", ".git/config"), "--mode", "read-only", "--write", box.outside,
               says=PINNED, may_change=[box.outside / "new"])


def test_a_writable_repository_takes_the_same_change(box):
    box.repository()
    box.run(python(REPLACE, "new", ".git/config")).ok()
    assert box.host("git config user.name") == "Planted\n"


@pytest.mark.parametrize("change, left", [("remove origin", ""), ("rename origin upstream", "upstream\n")])
def test_a_remote_can_be_removed_or_renamed(box, change, left):
    box.repository()
    box.host(ADD_ORIGIN)
    result = box.run(f"git remote {change}; git remote")
    assert (result.ok(), result.denials) == (left, [])


@pytest.mark.parametrize("name, cwd", [("origin", "."), ("origin.git", "."), ("origin", "src")])
@pytest.mark.parametrize("change", ["remote remove origin", "config --unset remote.origin.url"])
def test_a_remote_stays_while_a_file_has_its_name(box, name, cwd, change):
    box.repository()
    box.host(f"{ADD_ORIGIN}; git init -q --bare --template= {name}")
    result = box.denies(f"git {change}", cwd=cwd, says=PINNED + "|could not|Could not")
    assert "remote.origin.url" in result.denials[0]["detail"]


@pytest.mark.parametrize("present", [False, True], ids=["absent", "present"])
@pytest.mark.parametrize("directory", ["remotes", "branches"])
def test_the_older_ways_to_define_a_remote_are_guards(box, directory, present):
    box.repository()
    if present:
        box.mkdir(f".git/{directory}")
    box.denies(f"mkdir -p .git/{directory}; echo 'URL: planted' > .git/{directory}/origin")
