"""What read, write, edit, file/read and file/write do with files that they may use."""
import os
import random
import re

import pytest

from support import serve

from .outcomes import data_of, failed, ok

pytestmark = pytest.mark.unprivileged


def test_read_takes_lines_counted_from_one(world, agent):
    world.write("file", "one\r\n\nthree\nfour")
    for arguments, expected in [({}, "one\r\n\nthree\nfour"), ({"offset": 3}, "three\nfour"), ({"offset": 9}, ""),
                                ({"offset": 3, "limit": 2}, "three\nfour"),
                                ({"limit": 2}, "one\r\n\n(There is more. Read on with offset 3.)")]:
        assert ok(agent.tool("read", path="file", **arguments)) == expected


def test_a_long_file_is_read_whole_by_following_the_offsets(world, agent):
    content = "".join(f"line {number} é\n" for number in range(50000))
    world.write("file", content)
    pages, offset = [], 1
    while offset:
        page, offset = re.fullmatch(r"(.*\n)(?:\(There is more. Read on with offset (\d+).\))?",
                                    ok(agent.tool("read", path="file", offset=int(offset))), re.DOTALL).groups()
        pages.append(page)
    assert "".join(pages) == content and max(len(page.encode()) for page in pages) <= 256 << 10


def test_a_line_beyond_the_limit_is_cut_and_can_be_passed(world, agent):
    world.write("file", "x" * (1 << 20) + "\nnext\n")
    line, notice = ok(agent.tool("read", path="file")).split("\n")
    assert line == "x" * (256 << 10) and "too long" in notice
    assert ok(agent.tool("read", path="file", offset=2)) == "next\n"


def test_read_of_a_binary_file_is_still_valid_text(world, agent):
    world.write("file", b"start" + bytes(range(256)) + b"\xed\xa0\x80end")
    assert re.fullmatch(b"start.*end", ok(agent.tool("read", path="file")).encode(), re.DOTALL)


def test_bytes_make_the_round_trip_in_pieces_of_4_mib(world, agent):
    content = random.randbytes((4 << 20) + 5)
    ok(agent.request("file/write", path="new/file", data=serve.encode(content)))
    assert (world.ws / "new/file").read_bytes() == content
    for params, expected, more in [({"length": 5 << 20}, content[:-5], True), ({"offset": 5}, content[5:], False),
                                   ({"offset": 1, "length": 2}, content[1:3], True), ({"offset": 1 << 40}, b"", False)]:
        outcome = agent.request("file/read", path="file", cwd="new", **params)
        assert (data_of(outcome) == expected, outcome["more"]) == (True, more), params


def test_a_length_of_zero_reads_nothing(world, agent):
    world.write("file", "content")
    outcome = agent.request("file/read", path="file", length=0)
    assert (data_of(outcome), outcome["more"]) == (b"", True)


def test_write_keeps_links_and_modes_and_drops_the_old_end(world, agent):
    path = world.write("script", "a much longer old content", 0o750)
    os.link(path, world.ws / "twin")
    link = world.symlink("link", "script")
    for content in ("nul \0 é 😀", "null", ""):
        ok(agent.tool("write", path="link", content=content))
        assert world.read("twin") == content
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o750


def test_paths_are_literal_but_for_a_leading_tilde(world, agent):
    for name in ("*", "$HOME", "a b\nc", "-n", "null"):
        ok(agent.tool("write", path=f"~/project/{name}", content=name))
        assert ok(agent.tool("read", path=name)) == world.read(name) == name


def test_edit_replaces_the_one_match_and_keeps_every_other_byte(world, agent):
    path = world.write("file", b"\xef\xbb\xbf\xff\0first\r\nsecond\r\n\xfe")
    ok(agent.tool("edit", path="file", oldText="\0first\r\n", newText="$& \\1 is longer"))
    ok(agent.tool("edit", path="file", oldText="second", newText=""))
    assert path.read_bytes() == b"\xef\xbb\xbf\xff$& \\1 is longer\r\n\xfe"


def test_an_edit_that_is_not_unique_changes_nothing(world, agent):
    world.write("file", "aaa b b")
    for old, says in [("c", "not in the file"), ("b", "more than once"), ("aa", "more than once"), ("", "empty")]:
        outcome = agent.tool("edit", path="file", oldText=old, newText="x")
        assert says in failed(outcome) and outcome["notes"] == ""
    assert world.read("file") == "aaa b b"


def test_edit_takes_files_up_to_64_mib(world, agent):
    path = world.write("file", "a")
    os.truncate(path, (64 << 20) + 1)
    assert "too large" in failed(agent.tool("edit", path="file", oldText="a", newText="b"))
    os.truncate(path, 64 << 20)
    ok(agent.tool("edit", path="file", oldText="a", newText="b"))
    assert path.read_bytes() == b"b".ljust(64 << 20, b"\0")


def test_parallel_edits_of_one_file_all_land(box):
    filler = "." * 50000
    box.write("file", "".join(f"<{number}>{filler}" for number in range(16)))
    agent = serve.start(box).open()
    for call in [agent.start_tool("edit", path="file", oldText=f"<{number}>", newText=f"[edit {number}]")
                 for number in range(16)]:
        ok(call.result())
    assert box.read("file").split(filler) == [*(f"[edit {number}]" for number in range(16)), ""]


def test_parallel_writes_share_new_directories_and_never_mix(world, agent):
    contents = [letter * size * 100000 for size, letter in enumerate("abcdefgh", 1)]
    for call in [agent.start_tool("write", path="a/b/c/file", content=content) for content in contents]:
        ok(call.result())
    assert world.read("a/b/c/file") in contents


def test_ordinary_failures_are_no_denials(world, agent):
    world.write("locked", "old", 0o000)
    world.symlink("loop", "loop")
    for outcome, says in [(agent.tool("read", path="absent"), "No such file"),
                          (agent.tool("edit", path="absent", oldText="a", newText="b"), "No such file"),
                          (agent.tool("read", path="locked"), "Permission denied"),
                          (agent.tool("write", path="locked", content=""), "Permission denied"),
                          (agent.tool("write", path="locked/below", content=""), "Not a directory"),
                          (agent.tool("read", path="."), "Is a directory")]:
        assert says in failed(outcome) and (outcome["notes"], outcome["denials"]) == ("", [])
    assert sorted(os.listdir(world.ws)) == ["locked", "loop"]
    assert agent.start_tool("read", path="loop").error().data == {"code": "bad-path"}


def test_a_write_that_does_not_fit_leaves_the_old_content(world):
    world.write("file", "old")
    agent = serve.start(world, under=["prlimit", "--fsize=100000"]).open()
    assert "File too large" in failed(agent.tool("write", path="file", content="x" * 200000))
    assert world.read("file") == "old"
