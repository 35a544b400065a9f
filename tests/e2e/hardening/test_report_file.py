"""The report is never written through a planted link, and the command cannot forge it."""
import pytest

from support.result import parse_report


def kinds(data):
    return [event["event"] for event in parse_report(data)]


@pytest.mark.parametrize("link, target, report, still_writable", [
    ("report", "notes/victim", "report", True),
    ("report", "notes/victim", "report", False),
    ("logs", "notes", "logs/victim", True),
], ids=["file", "file-in-a-tree-that-was-writable", "directory"])
def test_a_link_in_a_write_tree_is_not_followed(box, link, target, report, still_writable):
    victim = box.write(box.home / "notes/victim")
    box.run(["ln", "-s", box.home / target, box.outside / link], "--write", box.outside).ok()
    box.host(f'echo precious > "$O/{report}"')
    options = ["--write", box.outside] if still_writable else []
    box.call(box.argv(["true"], *options, "--report", box.outside / report)).failed_with("untrusted-symlink")
    assert victim.read_text() == "precious\n"


def test_a_report_can_lie_in_a_write_tree_or_behind_the_users_linked_directory(box):
    box.symlink(box.home / "logs", box.outside)
    box.call(box.argv(["true"], "--write", box.outside, "--report", box.outside / "plain")).ok()
    box.call(box.argv(["true"], "--report", box.home / "logs/linked")).ok()
    assert [kinds((box.outside / name).read_bytes()) for name in ("plain", "linked")] == [["start", "exit"]] * 2


def test_a_report_can_go_to_a_standard_stream_by_name(box):
    out = box.host(["bash", "-c", '"$@" | cat', "bash", *box.argv(["true"], "--report", "/dev/stdout")])
    assert kinds(out.encode()) == ["start", "exit"]


@pytest.mark.parametrize("forgery", ["echo forged >> report", "echo forged > new; mv new report", "rm report"])
def test_a_report_descriptors_file_cannot_be_changed_by_path(box, forgery):
    box.write("report")
    box.host(forgery)
    result = box.call(["bash", "-c", '"$@" 3> report', "bash", *box.argv(forgery, "--report-fd", "3")])
    events = kinds((box.ws / "report").read_bytes())
    assert (result.code, events[0], events[-1]) == (1, "start", "exit"), str(result)
    assert "denied" in events
