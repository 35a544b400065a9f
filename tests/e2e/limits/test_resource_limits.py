"""Limits on a host with no delegated cgroup."""
import json
import signal

import pytest

from support import agents, hosts, serve
from support.world import python, shell

from .workloads import FILL, FORK, allocate

ALL = ["--limit=memory=300M", "--limit=file-size=1M", "--limit=processes=50", "--limit=cpu=100"]


@pytest.fixture(autouse=True)
def no_cgroup(world):
    world.env["CORDON_CGROUP"] = ""


@pytest.mark.unprivileged
def test_memory_is_refused_beyond_the_limit_and_the_loss_is_named(box):
    result = box.denies(allocate(80), "--limit", "memory=60M", says="MemoryError")
    assert "total-memory" in result.lost and "limit" not in result.one("exit")
    box.run(allocate(20), "--limit", "memory=60M").ok()


@pytest.mark.one_user
def test_node_starts_under_a_memory_limit(world, toolbox):
    for node in (agents.node(toolbox), hosts.need_program("node")):
        assert world.run([node, "-p", "6 * 7"], "--limit", "memory=200M").ok() == "42\n"


@pytest.mark.one_user
def test_java_starts_with_a_heap_that_fits_and_keeps_its_options(world):
    java = [hosts.need_program("java"), "-XX:+PrintCommandLineFlags", "-version"]
    flags = world.run(java, "--limit", "memory=200M", env={"JAVA_TOOL_OPTIONS": "-XX:+UseSerialGC"}).ok()
    values = dict(flag.removeprefix("-XX:").partition("=")[::2] for flag in flags.split())
    assert int(values["MaxHeapSize"]) < 200 << 20 and "+UseSerialGC" in values


@pytest.mark.one_user
def test_without_limits_nothing_is_set(world):
    show = "cat /proc/self/limits | grep -E 'data|file size|processes|cpu'; echo ${JAVA_TOOL_OPTIONS-none}"
    assert world.run(show).ok() == world.host(show)


@pytest.mark.unprivileged
@pytest.mark.parametrize("command", [FILL, ["perl", "-e", "open F, '>big'; truncate 'big', 3 << 20"]],
                         ids=["write", "truncate"])
def test_a_file_stops_at_the_limit_and_the_report_says_so(box, command):
    result = box.run(command, "--limit", "file-size=1M", quiet=False)
    assert (result.code, result.one("exit")["limit"]) == (128 + signal.SIGXFSZ, "file-size")
    assert "--limit file-size=" in result.err and (box.ws / "big").stat().st_size <= 1 << 20
    box.run(command, "--limit", "file-size=3M").ok()


@pytest.mark.one_user
def test_processor_time_ends_a_command_and_the_report_says_so(world):
    result = world.run("while :; do :; done", "--limit", "cpu=1")
    assert (result.code, result.one("exit")["limit"]) == (128 + signal.SIGXCPU, "cpu")


@pytest.mark.one_user
@pytest.mark.parametrize("command", ["exit 1", "exit 137", "exit 152", "exit 153", "kill -KILL $$", "kill -XCPU $$"])
def test_no_limit_is_blamed_for_another_end(world, command):
    result = world.run(command, "--limit=memory=300M", "--limit=file-size=1M", quiet=False)
    assert result.code and "limit" not in result.one("exit") and "--limit" not in result.err


@pytest.mark.unprivileged
@pytest.mark.backends("namespaces")
def test_namespaces_count_only_the_commands_processes(box):
    assert box.run(FORK).ok() == "20\n"
    result = box.run(FORK, "--limit", "processes=5", "--require")
    assert (result.code, result.out) == (1, "4\n")


@pytest.mark.as_root
@pytest.mark.backends("landlock")
def test_landlock_allows_for_the_users_other_processes_and_names_the_loss(box):
    # The count is exact only for a user whom no other test runs as.
    user = {"user": 61234, "group": 61234, "extra_groups": []}
    for _ in range(8):
        box.spawn(["sleep", "600"], **user)
    result = box.run(FORK, "--limit", "processes=5", **user)
    assert (result.code, result.out) == (1, "4\n") and "process-count" in result.lost


@pytest.mark.as_root
def test_root_is_told_that_its_processes_cannot_be_limited(box):
    assert "CORDON_CGROUP" in box.refuses_to_start("rule-unenforceable", "--limit", "processes=5")
    result = box.run(FORK, "--limit", "processes=5", "--best-effort")
    assert result.ok() == "20\n" and "user-rules" in result.lost
    assert box.cordon("doctor", "--json").json()["limits"]["processes"] == "none"


def test_a_command_cannot_raise_a_limit(box):
    script = 'for flag in d f t; do if ulimit -$flag unlimited; then echo $flag; fi; done'
    assert box.run(script).ok() == "d\nf\nt\n"
    assert box.run(script, *ALL, "--best-effort").ok() == ""


@pytest.mark.one_user
def test_a_lower_limit_of_the_callers_stays(world):
    confined = world.argv("ulimit -Sf; ulimit -Hf", "--limit", "file-size=1M")
    assert world.host(f"ulimit -Sf 10; ulimit -Hf 20; {shell(confined)}") == "10\n20\n"


@pytest.mark.one_user
def test_the_greatest_values_do_not_wrap_round(world):
    options = [f"--limit={name}={2 ** 63 - 1}" for name in ("memory", "file-size", "cpu")]
    world.run(python("sum(range(1 << 21)); open('f', 'w').write('x')"), *options).ok()


@pytest.mark.one_user
def test_full_access_has_limits_but_no_promise(world):
    result = world.run(FILL, "--mode", "danger-full-access", "--limit", "file-size=1M")
    assert result.one("exit")["limit"] == "file-size" and "firm-limits" in result.lost


@pytest.mark.unprivileged
def test_plan_doctor_and_require_name_the_difference(world):
    plan = world.plan(*ALL)
    assert plan["limits"]["memory"] == {"value": 300 << 20, "by": "rlimit"} and "total-memory" in plan["lost"]
    assert "cpu=100 (rlimit)" in world.cordon("plan", *ALL).ok()
    assert "total-memory" in world.cordon("doctor").ok()
    assert set(world.cordon("doctor", "--json").json()["limits"].values()) == {"rlimit"}
    assert "total-memory" in world.refuses_to_start("protection-lost", "--require", *ALL)


@pytest.mark.one_user
def test_a_project_can_only_tighten_a_limit(world):
    world.write(world.home / ".config/cordon/config.json", json.dumps({"limits": {"cpu": 100}}))
    for asked, got in [(50, 50), (200, 100)]:
        world.write(".cordon.json", json.dumps({"limits": {"cpu": asked}}))
        assert world.run("ulimit -St").ok() == f"{got}\n"
    assert world.run("ulimit -St", "--limit", "cpu=300").ok() == "300\n"


@pytest.mark.one_user
@pytest.mark.parametrize("value", ["memory", "memory=0", "memory=1T", "memory=-1", "cpu=1K", "disk=1",
                                   "memory=99999999999G"])
def test_a_bad_limit_stops_the_run(world, value):
    assert value in world.refuses_to_start("usage", "--limit", value)


@pytest.mark.one_user
def test_a_named_cgroup_that_is_none_stops_the_run(world):
    env = {"CORDON_CGROUP": world.outside}
    assert "CORDON_CGROUP" in world.refuses_to_start("limit-failed", "--limit", "memory=1G", env=env)
    assert "CORDON_CGROUP is" in world.cordon("doctor", env=env).ok()


@pytest.mark.unprivileged
def test_an_agent_is_told_which_limit_ended_its_command(world):
    outcome = serve.start(world, "--limit", "file-size=1M").open().bash("exec " + shell(FILL))
    assert outcome["limit"] == "file-size" and "file-size limit" in outcome["text"]


@pytest.mark.unprivileged
def test_a_limit_does_not_cut_a_file_tools_write_short(world):
    serve.start(world, "--limit", "file-size=1K").open().tool("write", path="notes", content="x" * 5000)
    assert world.read("notes") == "x" * 5000
