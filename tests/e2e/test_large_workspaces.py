"""Starting does not depend on the workspace's size. These tests count system calls; they time nothing."""
import os
import re

import pytest

from support import hosts

pytestmark = pytest.mark.one_user

# Which of a wide directory's entries come first is up to the file system, so counts differ by a few.
SLACK = 25


def populate(box, numbers):
    """Adds a file and a small tree for each number. Links to one file are much cheaper to make than files."""
    for number in numbers:
        os.makedirs(box.ws / f"d{number}/sub")
        for name in (f"f{number}", f"d{number}/a", f"d{number}/sub/b"):
            os.link(box.ws / "README", box.ws / name)


def calls_on_workspace(box, *options):
    """The calls that name the workspace, by path or by descriptor, while `true` runs."""
    trace = box.root / "trace"
    box.run(["/bin/true"], *options, under=[hosts.need_program("strace"), "-fqqy", "-o", trace]).ok()
    return [line for line in trace.read_text().splitlines() if str(box.ws) in line and re.match(r"\d+ +\w+\(", line)]


def directories_listed(calls):
    return {match[1] for line in calls if (match := re.search(r"getdents64\(\d+<([^>]*)>", line))}


@pytest.mark.parametrize("options", ["", "--no-supervisor", "--strict", "--read README --write d1/*"])
def test_five_times_the_files_cost_no_more_calls(box, options):
    box.repository()
    populate(box, range(200))
    small = calls_on_workspace(box, *options.split())
    populate(box, range(200, 1000))
    large = calls_on_workspace(box, *options.split())
    assert 0 < len(large) <= len(small) + SLACK
    assert not any(directory.endswith("/sub") for directory in directories_listed(large))


def test_fifteen_recursive_patterns_share_one_walk(box):
    box.repository()
    populate(box, range(200))
    one = calls_on_workspace(box, "--read", "**/name0")
    fifteen = calls_on_workspace(box, *(word for number in range(15) for word in ("--read", f"**/name{number}")))
    assert {f"{box.ws}/d{number}/sub" for number in range(200)} <= directories_listed(one)
    assert len(fifteen) <= len(one) + SLACK


def test_a_recursive_pattern_walks_only_beneath_its_start(box):
    box.repository()
    populate(box, range(20))
    listed = directories_listed(calls_on_workspace(box, "--read", "d7/**/name"))
    assert [directory for directory in listed if directory.endswith("/sub")] == [f"{box.ws}/d7/sub"]


def test_every_part_of_a_wide_workspace_is_writable(any_box):
    any_box.repository()
    populate(any_box, range(500))
    any_box.run('for d in d*; do echo x > "$d/sub/new"; done').ok()
    assert len(list(any_box.ws.glob("d*/sub/new"))) == 500
