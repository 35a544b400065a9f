"""
One system call after another fails, or its caller is killed there. The command then does not run, or is confined as the
report says. This takes a sample of the calls, unless FAULTS_EVERY_CALL is set.
"""
import errno
import json
import os
import platform

import pytest

from support import servers
from support.hosts import KILL
from support.toolbox import call_numbers

from . import ways

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="fail_one_call is written for x86-64")

STRIDE = 1 if os.environ.get("FAULTS_EVERY_CALL") else 101
# As cordon calls them. Failing to remove something would only leave it.
CANNOT_FAIL = """getpid getppid gettid getuid geteuid getgid getegid getpgrp umask exit exit_group rt_sigreturn
    rt_sigprocmask rt_sigaction rt_sigpending arch_prctl set_tid_address sched_yield futex close wait4 waitid kill
    unlinkat""".split()
LOST_FILES = {"guards": [".git/hooks/pre-commit", ".git/config", ".cordon.json"], "metadata": ["../../outside/file"],
              "absent-guards": [".mcp.json"]}


def reported(world, port, **keywords):
    """cordon chooses the back end unless the world does. The command also tries what no file would show."""
    report = world.write(world.root / "report")
    script = f"""{ways.SCRIPT}
        echo >.mcp.json; chmod 600 ../../outside/file
        </dev/tcp/127.0.0.1/{port} && echo connected
        [[ $(</proc/self/status) =~ NoNewPrivs:.1.Seccomp:.2 ]] || echo unfiltered"""
    result = world.cordon("run", *world.all_options("--report", report), "--", "/bin/bash", "-c", script, **keywords)
    events = [json.loads(line) for line in report.read_text().splitlines()]
    starts = [event for event in events if event["event"] == "start"]
    assert starts or not result.out, f"it ran with no report: {result}"
    assert "connected" not in result.out and "unfiltered" not in result.out, str(result)
    lost = [name for start in starts for loss in start["lost"] for name in LOST_FILES.get(loss, ())]
    return ways.outcome_of(result)._replace(may_change=[os.path.normpath(world.ws / name) for name in lost])


def sweep(trial, way, error):
    world, names = trial.world, {number: name for name, number in call_numbers().items()}
    log = world.write(world.root / "calls")

    def take(task, number, turn):
        launcher = [world.toolbox.program("fail_one_call"), log, task, number, turn, error]
        return trial.take(way, f"{names.get(number)} {turn} of task {task}", under=launcher)[1]

    take(-1, -1, 0)  # The first run sets up the state directory.
    assert "finished" in take(-1, -1, 0).text
    calls = [tuple(map(int, line.split())) for line in log.read_text().splitlines()]
    chosen = [call for call in calls if error == KILL or names.get(call[1]) not in CANNOT_FAIL][::STRIDE]
    stopped = sum(take(*call).has_failed for call in chosen)
    print(f"{len(chosen)} faults, of which {stopped} gave an error")
    assert stopped


@pytest.mark.unprivileged
@pytest.mark.parametrize("error", [errno.ENOMEM, errno.EIO], ids=errno.errorcode.get)
@pytest.mark.parametrize("asked", ["auto", "landlock"])
def test_each_call_of_a_run_fails(world, asked, error):
    world.backend, port = asked, servers.on_loopback(world).port
    world.host(f"</dev/tcp/127.0.0.1/{port}")
    sweep(ways.Trial(world), lambda world, **keywords: reported(world, port, **keywords), error)


@pytest.mark.one_user
@pytest.mark.parametrize("error", [errno.ENOMEM, KILL], ids=["ENOMEM", "killed"])
def test_each_call_of_a_strict_run(trial, error):
    sweep(trial, ways.strict, error)
