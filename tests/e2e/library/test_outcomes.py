"""What a caller learns after the wait."""
import pytest

from support import hosts, servers

pytestmark = pytest.mark.unprivileged


@pytest.mark.parametrize("command, status", [("true", 0), ("exit 125", 125), ("exit 124", 124), ("kill -KILL $$", 137),
                                             (["no-such-program"], 127), (["./plain"], 126)])
def test_the_status_is_that_of_cordon_run(world, installed, command, status):
    world.write("plain")
    run = installed.run(world, command)
    assert (run.status, run.timed_out, run.denials) == (status, False, [])


def test_a_timeout_ends_everything_and_is_told_from_a_status(box, installed):
    run = installed.run(box, "setsid sleep 600 & wait", "--timeout=0.1")
    assert (run.status, run.timed_out, box.processes()) == (124, True, [])


def test_a_denied_write_is_described(box, installed):
    box.host("echo original >$O/file")
    run = installed.run(box, "echo changed >$O/file")
    (denial,) = run.denials
    assert {"op": "write", "path": f"{box.outside}/file", "grant": str(box.outside)}.items() <= denial.items()
    assert [{"event": "denied", **denial}] == [event for event in run.events if event["event"] == "denied"]
    assert (run.status, box.read(box.outside / "file")) == (1, "original\n")


@pytest.mark.backends("landlock")
def test_a_denied_connection_has_a_host_and_a_port(box, installed):
    server = servers.on_loopback(box)
    assert box.host(server.client()) == servers.GREETING
    (denial,) = installed.run(box, server.client()).denials
    assert (denial["op"], denial["host"], denial["port"]) == ("connect", "127.0.0.1", str(server.port))
    assert "path" not in denial and server.contacts() == 1


def test_a_denied_path_keeps_its_exact_bytes(world, installed):
    (denial,) = installed.run(world, r"echo >$O/$'\xff\\x41'").denials
    assert denial["path"] == f"{world.outside}/\udcff\\x41"


def test_more_denials_than_a_pipe_holds_do_not_stall_the_command(world, installed):
    run = installed.run(world, "for n in {1..1100}; do echo >$O/$n; done 2>/dev/null")
    assert [denial["path"] for denial in run.denials] == [f"{world.outside}/{number}" for number in range(1, 1001)]
    assert run.events[-1]["moreDenials"]


def test_the_losses_are_those_of_the_plan(box, installed):
    run = installed.run(box, "true", "--no-supervisor")
    assert "denial-records" in run.lost
    assert run.lost == run.events[0]["lost"] == box.run("true", "--no-supervisor").one("start")["lost"]


def test_a_sandbox_that_cannot_be_set_up_runs_nothing(world, installed):
    under = hosts.failing(world, *hosts.CONTAINER, *hosts.NO_LANDLOCK)
    installed.call(world, "describe_run", "--", "echo", "the command ran", under=under).failed_with("no-backend")


def test_the_limit_that_ended_a_command_is_named(world, installed):
    fill = ["--", "dd", "if=/dev/zero", "of=big", "count=9"]
    assert "\nlimit\tfile-size\n" in installed.call(world, "describe_run", "--limit=file-size=1K", *fill).ok()
    assert "\nlimit\t" not in installed.call(world, "describe_run", "--limit=file-size=1M", *fill).ok()
