"""Limits in a cgroup that the test makes and delegates, as systemd does for a user."""
import os
import signal
import tempfile
from pathlib import Path

import pytest

from support.waiting import wait_for
from support.world import python, shell

from .workloads import FORK, allocate

ROOT = Path("/sys/fs/cgroup")


def can_delegate():
    controllers = ROOT / "cgroup.subtree_control"
    return os.access(controllers, os.W_OK) and {"memory", "pids"} <= set(controllers.read_text().split())


pytestmark = [pytest.mark.unprivileged,
              pytest.mark.skipif(not can_delegate(), reason="needs root, and cgroup v2 with memory and pids")]


class Delegation:
    def __init__(self, world):
        self.top = Path(tempfile.mkdtemp(prefix="cordon-e2e-", dir=ROOT))
        self.top.chmod(0o755)
        (self.top / "cgroup.subtree_control").write_text("+memory +pids")
        self.login = self.top / "login"
        self.login.mkdir()
        for path in (self.top, self.top / "cgroup.procs", self.login / "cgroup.procs"):
            world.own(path)
        self.members = os.open(self.login / "cgroup.procs", os.O_WRONLY)
        self.inside = {"preexec_fn": lambda: os.write(self.members, b"0")}

    def runs(self):
        return list(self.top.glob("cordon-run-*"))

    def await_empty(self):
        wait_for(lambda: "populated 0" in (self.top / "cgroup.events").read_text(), "the group to empty")

    def remove(self):
        os.close(self.members)
        (self.top / "cgroup.kill").write_text("1")
        self.await_empty()
        for path in (*self.runs(), self.login, self.top):
            path.rmdir()


@pytest.fixture
def group(world):
    delegation = Delegation(world)
    yield delegation
    delegation.remove()


def test_the_memory_limit_is_for_all_processes_together(box, group):
    hold = shell(python("import signal; held = b'x' * (30 << 20); signal.pause()"))
    box.run(allocate(30), "--limit", "memory=64M", **group.inside).ok()
    result = box.run(f"{hold} & {hold} & {hold} & wait", "--limit", "memory=64M", **group.inside)
    assert (result.code, result.one("exit")["limit"]) == (128 + signal.SIGKILL, "memory")
    assert "total-memory" not in result.lost and group.runs() == []


def test_the_process_limit_is_exact(box, group):
    result = box.run(FORK, "--limit", "processes=5", **group.inside)
    assert (result.out, result.one("exit")["limit"]) == ("4\n", "processes") and "process-count" not in result.lost


def test_another_kill_is_not_blamed_on_a_limit(world, group):
    result = world.run("kill -KILL $$", "--limit=memory=64M", "--limit=processes=5", **group.inside)
    assert result.code == 137 and "limit" not in result.one("exit")


def test_a_command_can_neither_leave_nor_raise_its_limit(any_box, group):
    script = f"""own={ROOT}$(sed -n 's/^0:://p' /proc/self/cgroup)
                 if echo max > $own/memory.max; then echo raised; fi
                 if echo 0 > {group.login}/cgroup.procs; then echo left; fi"""
    assert any_box.run(script, "--limit=memory=64M", **group.inside).ok() == ""
    result = any_box.run(script, "--limit=memory=64M", "--write", group.top, **group.inside)
    assert result.ok() == "raised\nleft\n" and "firm-limits" in result.lost


def test_the_limits_of_the_callers_group_are_carried_over(world, group):
    (group.login / "pids.max").write_text("10")
    assert world.run(FORK, "--limit", "processes=100", **group.inside).out == "9\n"


def test_the_group_of_a_killed_cordon_is_removed_by_the_next(world, group):
    child = world.spawn(world.argv("echo up; sleep 600", "--limit=memory=64M"), **group.inside)
    assert child.stdout.readline() == b"up\n"
    child.kill()
    child.wait()
    group.await_empty()
    assert len(group.runs()) == 1
    assert world.plan("--limit=memory=64M", **group.inside)["limits"]["memory"]["by"] == "cgroup"
    assert group.runs() == []


@pytest.mark.as_root
def test_root_uses_only_a_group_that_is_named(box, group):
    box.refuses_to_start("rule-unenforceable", "--limit", "processes=5", **group.inside)
    assert box.run(FORK, "--limit", "processes=5", env={"CORDON_CGROUP": group.top}, **group.inside).out == "4\n"
