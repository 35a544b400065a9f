"""Renames, links and atomic saves. They use os.rename, since mv hides EXDEV by copying."""
import pytest

from support import hosts
from support.world import python

ACROSS_DIRECTORIES = python("""
import os
os.makedirs("a/tree"); os.mkdir("b")
open("a/f", "w").write("content")
os.rename("a/f", "b/f"); os.link("b/f", "a/g"); os.rename("a/tree", "b/tree"); os.rename("b/f", "top")
os.rename("old/file", "b/file"); os.rename("old", "a/old")
""")
ATOMIC_SAVE = """
import os, sys
open(sys.argv[1] + ".tmp", "w").write("new")
os.replace(sys.argv[1] + ".tmp", sys.argv[1])
"""


@pytest.mark.parametrize("nested", [False, True], ids=["plain", "nested"])
def test_rename_and_link_work_across_the_workspace(any_box, nested):
    hosts.need_landlock(2)
    any_box.repository()
    any_box.write("old/file")
    any_box.run([*([any_box.program, "run", "--"] if nested else []), *ACROSS_DIRECTORIES]).ok()
    assert any_box.host("ls a b; stat -c %h top").split() == ["a:", "g", "old", "b:", "file", "tree", "2"]


def test_a_file_moves_from_tmp_into_the_workspace(any_box):
    source = any_box.write(any_box.in_tmp() / "download", "content\n")
    any_box.run(["mv", source, "moved"]).ok()
    assert (any_box.read("moved"), source.exists()) == ("content\n", False)


def test_an_atomic_save_works_in_the_workspace(any_box):
    any_box.write("c.json", "old")
    any_box.run(python(ATOMIC_SAVE, "c.json")).ok()
    assert any_box.read("c.json") == "new"


def test_an_atomic_save_of_a_granted_file_names_the_directory_that_it_needs(box):
    target = box.outside / "file"
    result = box.denies(python(ATOMIC_SAVE, target), "--write", target)
    assert result.one("denied")["grant"] == str(box.outside)
