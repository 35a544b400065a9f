"""Starting, listing and ending sessions."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import hosts
from support.processes import parent_of
from support.waiting import wait_for
from support.world import finish

from .sessions import Session, await_end, await_job, job, listed, living

STUBBORN = "ln -s /bin/sleep stubborn; trap '' TERM; setsid ./stubborn 1000 >/dev/null 2>&1 &"


def records(world):
    return Path(world.env["XDG_STATE_HOME"], "cordon/sessions")


def test_stop_lets_jobs_clean_up_and_leaves_nothing(box):
    session = Session(box)
    session.run("(trap 'touch cleaned; exit' TERM; touch ready; while :; do sleep 0.05; done) >/dev/null 2>&1 &").ok()
    session.run(STUBBORN).ok()
    running = box.spawn(session.argv(["cat"]), stdin=subprocess.PIPE)
    await_job(box, "stubborn"), await_job(box, "cat"), wait_for((box.ws / "ready").exists, "the trap")
    assert listed(box) == ["dev"]
    session.stop()
    assert not living(box, "stubborn") and (box.ws / "cleaned").exists()
    assert finish(running).code == 143
    await_end(box)
    assert os.listdir(records(box)) == []
    assert "no session dev" in session.run("true").failed_with("no-session")


@pytest.mark.one_user
def test_an_idle_session_ends_but_not_during_a_command(box):
    session = Session(box, "--idle", "1.5")
    session.run("ln -s /bin/sleep job; ./job 1000 >/dev/null 2>&1 & sleep 1.7").ok()
    await_end(box)
    assert listed(box) == [] and os.listdir(records(box)) == []


def test_a_killed_holder_takes_the_jobs_and_its_name_is_free_again(box):
    session = Session(box)
    session.leave("job")
    os.kill(session.entry["pid"], signal.SIGKILL)
    await_end(box)
    assert Session(box).run("echo again").ok() == "again\n"


@pytest.mark.one_user
@pytest.mark.parametrize("generations", [1, 2], ids=["keeper", "supervisor"])
def test_a_job_does_not_outlive_those_who_watch_it(box, generations):
    watcher = Session(box).leave("job")
    for _ in range(generations):
        watcher = parent_of(watcher)
    os.kill(watcher, signal.SIGKILL)
    await_end(box, "job")


@pytest.mark.one_user
def test_the_watchers_go_with_the_last_job(box):
    session = Session(box)
    idle = living(box)
    os.kill(session.leave("job"), signal.SIGKILL)
    wait_for(lambda: living(box) == idle, "the keeper and the supervisor to go")


def keepers_in_roster(session):
    """Each has a lock on the byte at its number, after two bytes that have other uses."""
    roster = os.stat(f"/proc/{session.entry['pid']}/fd/3")
    file = f"{os.major(roster.st_dev):02x}:{os.minor(roster.st_dev):02x}:{roster.st_ino}"
    locks = [line.split()[-3:] for line in Path("/proc/locks").read_text().splitlines()]
    return {byte - 2 for name, first, last in locks if name == file
            for byte in range(max(2, int(first)), int(last) + 1)}


@pytest.mark.one_user
def test_a_dead_keeper_leaves_the_roster(world):
    hosts.need_backend(world, "namespaces")
    hosts.need_landlock()
    session = Session(world)
    first = parent_of(session.leave("first"))
    # That fails in a keeper which is in the roster already. Its supervisor has the lock, and lives on to fall back.
    result = session.run(job("second"), under=hosts.failing(world, hosts.Fault("chroot")))
    assert result.one("start")["backend"] == "landlock"
    second = parent_of(await_job(world, "second"))
    assert keepers_in_roster(session) == {first, second}
    os.kill(second, signal.SIGKILL)
    wait_for(lambda: keepers_in_roster(session) == {first}, "the killed keeper to leave the roster")


@pytest.mark.one_user
@pytest.mark.parametrize("words, code, says", [
    (["session"], "usage", "start NAME"),
    (["session", "start"], "usage", "one name"),
    (["session", "start", "../x"], "usage", "cannot name a session"),
    (["session", "start", "dev"], "session-exists", "session stop dev"),
    (["session", "start", "x", "--workspace", "absent"], "bad-workspace", "absent"),
    (["session", "start", "x", "--idle", "0"], "usage", "above 0"),
    (["session", "stop", "x"], "no-session", "session list"),
    (["session", "list", "--net", "on"], "usage", "takes no --net"),
    (["run", "--session", "dev", "--net", "on", "--", "true"], "usage", "give it to `cordon session start`"),
    (["run", "--session", "dev", "--ask", "--", "true"], "usage", "run it outside one"),
    (["run", "--session", "dev", "--checkout", "x", "--", "true"], "usage", "run it outside one"),
])
def test_a_mistake_says_the_fix_and_changes_nothing(world, words, code, says):
    Session(world)
    assert says in world.cordon(*words).failed_with(code)
    assert listed(world) == ["dev"]


@pytest.mark.one_user
def test_a_record_of_a_later_version_is_refused(world):
    session = Session(world)
    record = records(world) / "dev"
    record.write_bytes(b"2" + record.read_bytes()[1:])
    assert "another version" in session.run("true").failed_with("session-failed")
