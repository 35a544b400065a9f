"""Nothing is renamed onto a protected path's ancestor, since a second run could swap the source for a symlink."""
from supervisor.common import snippet


def test_even_a_plain_file_is_not_renamed_onto_an_absent_ancestor(box):
    box.write("file")
    box.denies(snippet("os.rename('file', 'settings')"), "--read", "settings/own", says="Invalid cross-device link")


def test_mv_copies_the_file_there_instead(box):
    box.write("file", "content\n")
    assert box.run("mv file settings; cat *", "--read", "settings/own").ok() == "content\n"
