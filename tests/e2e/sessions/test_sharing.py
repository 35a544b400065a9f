"""What the commands of a session have in common, and what stays the host's or another session's."""
import socket

import pytest

from support import hosts
from support.world import HIDDEN, python

from .sessions import Session, await_end, client, living, server


@pytest.mark.parametrize("kind", ["tcp", "file"])
def test_a_server_answers_later_commands_and_no_other_sandbox(box, kind):
    session, other = Session(box), Session(box, name="other")
    port = session.run(f"{server(kind)} quiet").ok()
    assert session.run(client(kind, port)).ok() == "hello\n"
    assert (box.ws / "served").exists()
    assert other.run(client(kind, port)).code == 1
    assert box.run(client(kind, port)).code == 1


@pytest.mark.one_user
@pytest.mark.backends("namespaces")
def test_abstract_names_are_shared_with_the_network_off(box):
    session = Session(box)
    session.run(f"{server('abstract')} quiet").ok()
    assert session.run(client("abstract", "0")).ok() == "hello\n"


@pytest.mark.unprivileged
def test_a_server_answers_in_a_container(world):
    session = Session(world, under=hosts.failing(world, *hosts.CONTAINER))
    port = session.run(f"{server()} quiet").ok()
    result = session.run(client("tcp", port))
    assert (result.ok(), result.one("start")["backend"]) == ("hello\n", "landlock")


@pytest.mark.one_user
@pytest.mark.parametrize("kind", ["tcp", "file", "abstract"])
def test_the_hosts_servers_stay_closed(box, kind):
    port = box.host(f"{server(kind)} quiet")
    assert box.host(client(kind, port)) == "hello\n"
    result = Session(box).run(client(kind, port))
    assert (result.code, [denial["op"] for denial in result.denials]) == (1, ["connect"])


@pytest.mark.one_user
@pytest.mark.backends("namespaces")
def test_an_inherited_socket_does_not_reach_the_hosts_abstract_names(box):
    box.host(f"{server('abstract')} quiet")
    session = Session(box)
    session.run(f"{server('abstract')} quiet").ok()
    connect = python("import os, socket; socket.socket(fileno=0).connect('\\0' + os.environ['TEST_WORLD'])")
    with socket.socket(socket.AF_UNIX) as first, socket.socket(socket.AF_UNIX) as second:
        box.host(connect, stdin=first)
        assert "not permitted" in session.run(connect, stdin=second).err


@pytest.mark.parametrize("kill", [
    'kill -0 "$(cat job.pid)" && kill "$(cat job.pid)"',
    python("import os, signal; signal.pidfd_send_signal(os.pidfd_open(int(open('job.pid').read())), 15)"),
], ids=["kill", "pidfd"])
def test_a_number_means_the_same_process_to_the_next_command(box, kill):
    session = Session(box)
    session.leave("job")
    assert Session(box, name="other").run(kill).code != 0 and living(box, "job")
    session.run(kill).ok()
    await_end(box, "job")


@pytest.mark.one_user
def test_a_jobs_process_group_can_be_signalled(box):
    session = Session(box)
    session.run("ln -s /bin/sleep job; setsid sh -c 'echo $$; exec >&- 2>&-; ./job 1000 & wait' >group &").ok()
    session.run('until [ -s group ]; do sleep 0.01; done; kill -- "-$(cat group)"').ok()
    await_end(box, "job")


def test_keepers_the_holder_and_the_hosts_processes_cannot_be_signalled(box):
    hosts.need_landlock(6)
    session = Session(box)
    outside = box.spawn(["sleep", "1000"])
    session.run("echo $PPID >keeper; sleep 1000 >/dev/null 2>&1 &").ok()
    for target in ("$(cat keeper)", "$PPID", outside.pid, session.entry["pid"]):
        assert session.run(f"kill -0 {target}").code == 1, target


@pytest.mark.backends("namespaces")
def test_the_init_and_other_commands_lead_nowhere(box):
    session = Session(box, "--hide", box.outside)
    session.leave("job")
    assert box.host('cat "/proc/self/root$O/file"') == "original\n"
    result = session.run('cat /proc/[0-9]*/root"$O/file" /proc/1/root"$O/file" || ls "/proc/$(cat job.pid)/root/"')
    assert result.out == "" and result.code != 0


@pytest.mark.parametrize("action", ['run --session wide -- touch "$O/new"', "session stop wide"])
def test_a_confined_command_cannot_use_a_session(any_box, action):
    wide = Session(any_box, "--write", any_box.outside, name="wide")
    assert any_box.run(f'"$CORDON" {action}').code == 125
    # Nor with a record of its own making.
    any_box.host('mkdir s; cp -r "$XDG_STATE_HOME/cordon" s')
    forged = any_box.run('XDG_STATE_HOME=$PWD/s flock s/cordon/sessions/wide '
                         '"$CORDON" run --session wide -- touch "$O/new"')
    assert forged.code == 125
    assert not (any_box.outside / "new").exists()
    wide.run('touch "$O/new"').ok()


@pytest.mark.one_user
def test_signalling_ones_own_children_is_never_interrupted(box):
    session = Session(box)
    session.leave("job")
    session.run(python("""import os, signal
signal.signal(signal.SIGCHLD, lambda *_: None)
for child in [os.fork() or signal.pause() for _ in range(60)]:
    os.kill(child, signal.SIGKILL)""")).ok()


@pytest.mark.one_user
@pytest.mark.backends("namespaces")
def test_stopping_the_keeper_on_an_older_kernel_ends_the_session(box):
    result = Session(box, env={"CORDON_LANDLOCK_ABI": 5}).run("kill -STOP $PPID; sleep 1000")
    assert result.code == 137
    await_end(box)


@pytest.mark.one_user
@pytest.mark.backends("namespaces")
def test_without_landlock_commands_share_loopback_but_cannot_see_each_other(box):
    session = Session(box, env={"CORDON_LANDLOCK_ABI": 0})
    port = session.run(f"{server()} quiet").ok()
    session.leave("job")
    assert session.run(client("tcp", port)).ok() == "hello\n"
    assert "job" not in session.run("cat /proc/[0-9]*/comm").ok()
    session.stop()
    await_end(box)


@pytest.mark.one_user
def test_a_sessions_options_are_hidden_from_other_sandboxes(box):
    Session(box, "--env", "TOKEN=secret")
    box.denies('grep -q secret "$XDG_STATE_HOME/cordon/sessions/dev"', says=HIDDEN)
