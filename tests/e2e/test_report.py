"""--report, --report-fd and what cordon says on stderr."""
import os
import subprocess

import pytest

from support.result import parse_report
from support.world import PINNED, finish


def kinds(events):
    return [event["event"] for event in events]


def test_a_run_reports_its_start_and_its_exit(box):
    report = box.write(box.outside / "report", "left from an earlier and much longer run\n" * 50)
    assert box.call(box.argv("exit 3", "--report", report)).code == 3
    start, end = parse_report(report.read_bytes())
    assert start == {**start, "event": "start", "backend": box.backend, "mode": "workspace-write"}
    assert start["lost"] == box.plan()["lost"]
    assert end == {"event": "exit", "code": 3, "timedOut": False}


def test_the_start_is_written_before_the_command_runs(box):
    result = box.call(box.argv(["cat", box.outside / "report"], "--report", box.outside / "report"))
    assert kinds(parse_report(result.stdout)) == ["start"]


def test_events_stream_through_a_pipe_that_closes_at_the_end(box):
    reader, writer = os.pipe()
    child = box.spawn(box.argv("read -r line", "--report-fd", writer), stdin=subprocess.PIPE, pass_fds=[writer])
    os.close(writer)
    with open(reader, "rb") as report:
        assert kinds(parse_report(report.readline())) == ["start"]
        assert finish(child, b"go\n").code == 0
        assert kinds(parse_report(report.read())) == ["exit"]


def test_a_reader_that_goes_away_does_not_change_the_commands_status(box):
    reader, writer = os.pipe()
    child = box.spawn(box.argv("read -r line; exit 3", "--report-fd", writer), stdin=subprocess.PIPE,
                      pass_fds=[writer])
    os.close(writer)
    with open(reader, "rb") as report:
        report.readline()
    assert finish(child, b"go\n").code == 3


def test_the_command_cannot_write_to_the_report_descriptor(any_box):
    launcher = ["bash", "-c", 'exec "$@" 7>"$O/report"', "-"]
    script = "for fd in /proc/{self,$PPID}/fd/{3..20}; do echo forged >> $fd || true; done; echo forged >&7"
    assert any_box.call(any_box.argv(script, "--report-fd", 7), under=launcher).code == 1
    report = (any_box.outside / "report").read_bytes()
    assert b"forged" not in report and kinds(parse_report(report))[-1] == "exit"


@pytest.mark.parametrize("script", ["echo forged >> report", "rm -f report", "mv report old"])
def test_a_report_in_the_workspace_is_guarded(box, script):
    result = box.call(box.argv(script, "--report", "report"))
    assert result.code == 1 and any(words in result.err for words in PINNED.split("|"))
    assert kinds(parse_report((box.ws / "report").read_bytes()))[-1] == "exit"
    box.host(script)


def test_the_report_can_share_standard_error(box):
    result = box.call(box.argv("echo out", "--report-fd", 2, "--quiet"))
    assert (result.ok(), kinds(parse_report(result.stderr))) == ("out\n", ["start", "exit"])


@pytest.mark.parametrize("options, code", [("--mode nonsense", "usage"), ("-w absent", "bad-workspace")])
def test_an_error_is_the_only_event_and_matches_stderr(world, options, code):
    report = world.outside / "report"
    message = world.call(world.argv("echo ran", *options.split(), "--report", report)).failed_with(code)
    assert parse_report(report.read_bytes()) == [{"event": "error", "code": code, "message": message}]


def test_awkward_bytes_in_an_error_break_neither_the_report_nor_the_terminal(world):
    message = world.refuses_to_start("bad-workspace", "-w", b'new\nline"\\\x1b[2J\xff')
    assert message.isprintable()


@pytest.mark.parametrize("options", ["--report absent/report", "--report .", "--report /dev/full", "--report-fd 77",
                                     "--report-fd 5"])
def test_a_report_that_cannot_be_written_stops_the_run(box, options):
    launcher = ["bash", "-c", 'exec "$@" 5<"$O/file"', "-"]
    box.call(box.argv("echo ran", *options.split()), under=launcher).failed_with("report-failed")


def test_a_loss_is_mentioned_only_the_first_time(box):
    first, second = (box.run(["true"], "--no-supervisor", quiet=False) for _ in range(2))
    assert "denial-records" in first.lost and all(name in first.err for name in first.lost)
    assert (second.err, second.lost) == ("", first.lost)


def test_quiet_silences_all_but_errors(box):
    result = box.run('{ echo x > "$O/new"; } 2> /dev/null', "--no-proc", "--quiet", quiet=False)
    assert (result.code, result.err) == (1, "") and result.lost
    box.refuses_to_start("bad-workspace", "--quiet", "-w", "absent")


def test_a_command_that_fails_by_itself_gets_no_comment(box):
    box.run(["true"], quiet=False).ok()
    result = box.run("echo 'sandbox: Permission denied' >&2; exit 1", quiet=False)
    assert (result.code, result.err, result.denials) == (1, "sandbox: Permission denied\n", [])
