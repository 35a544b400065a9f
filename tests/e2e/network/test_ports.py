"""Ports of the host's loopback, and published ports of the sandbox."""
import contextlib
import socket
import subprocess

import pytest

from sessions.sessions import Session, living
from support import servers
from support.waiting import wait_for
from support.world import UNREACHABLE, finish, python, shell

from . import mocks
from .attempts import CLOSED, REFUSED, allowing, confined, denied, greet, unconfined
from .stage import PUBLIC

# It says when it listens. It answers with what came before the client's half-close, in capitals.
SERVER = """
import os, select, socket, sys
listeners = [socket.create_server((host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
             for host, _, port in (place.rpartition(":") for place in sys.argv[2:])]
print("listening", flush=True)
if sys.argv[1] == "background" and (os.fork() or os.close(1) or os.close(2)):
    os._exit(0)
while True:
    with select.select(listeners, [], [])[0][0].accept()[0] as peer:
        peer.sendall(peer.makefile("rb").read().upper())
"""


def serve_inside(world, places, *options):
    child = world.spawn(world.argv(python(SERVER, "foreground", *places), "--quiet", *options))
    assert child.stdout.readline() == b"listening\n", finish(child)
    return child


def ask(site, address, port):
    """The answer from outside, or None."""
    with contextlib.suppress(OSError), site.stage.connect(address, port) as stream:
        stream.sendall(b"hello")
        stream.shutdown(socket.SHUT_WR)
        return mocks.take_all(stream).decode()


def test_one_port_of_the_host_answers_and_the_other_is_named(box):
    allowed, other = servers.on_loopback(box), servers.on_loopback(box)
    assert box.run(allowed.client(), "--allow-port", allowed.port).ok() == servers.GREETING
    result = servers.assert_unreachable(box, other, "--allow-port", allowed.port, says=UNREACHABLE, quiet=False)
    assert denied(result) == [("127.0.0.1", other.port)] and f"--allow-port {other.port}" in result.err


@pytest.mark.unprivileged
def test_an_allowed_port_is_for_tcp_on_the_loopback_alone(site):
    site.stage.serve(5432)
    receiver = site.stage.bound("::", 5432, socket.SOCK_DGRAM)
    reached = {greet(address, 5432): address for address in ("127.0.0.1", "::1", "127.0.0.9")}
    datagram = "outcome('socket.socket(type=socket.SOCK_DGRAM).sendto(b\"out\", (\"127.0.0.1\", 5432))') and 0"
    unconfined(site, {**reached, greet(PUBLIC, 5432): PUBLIC, datagram: 0})
    assert receiver.recv(9, socket.MSG_DONTWAIT) == b"out"
    result = confined(site, {**reached, f"bool({greet('localhost', 5432)})": True, greet(PUBLIC, 5432): REFUSED,
                             greet("127.0.0.1", 5433): CLOSED, datagram: 0, "'http_proxy' in os.environ": False},
                      "--allow-port", "5432", "--allow-port", "5433")
    assert "transparent-network" not in result.lost and ("127.0.0.1", 5433) not in denied(result)
    with pytest.raises(BlockingIOError):
        receiver.recv(9, socket.MSG_DONTWAIT)


@pytest.mark.unprivileged
def test_the_sandboxes_own_servers_work_beside_a_list_and_come_first(site):
    hosts_own = site.stage.serve(8000)
    site.stage.serve(8001)
    prelude = """
def own(port):
    with socket.create_server(("127.0.0.1", port)) as listener, connect(*listener.getsockname()) as stream:
        send(listener.accept()[0], "own").close()
        return read(stream)"""
    expected = {"own(0)": "own", "own(8002)": "own", greet("127.0.0.1", 8001): CLOSED,
                "own(8000)": "own" if site.backend == "namespaces" else "EADDRINUSE"}
    confined(site, expected, *allowing(PUBLIC), "--allow-port=8000", "--allow-port=8002", prelude=prelude)
    assert hosts_own.finished() == []


@pytest.mark.unprivileged
@pytest.mark.parametrize("options", [[], ["--no-supervisor"]], ids=["supervised", "unsupervised"])
@pytest.mark.backends("namespaces")
def test_published_ports_are_on_the_hosts_loopback_and_no_others(site, options):
    published = [f"--publish={port}" for port in (3000, 3001, 3002, 3004)]
    child = serve_inside(site, ["127.0.0.1:3000", "::1:3001", "0.0.0.0:3002", "0.0.0.0:3003"], *published, *options)
    assert {ask(site, address, port) for address in ("127.0.0.1", "::1") for port in (3000, 3001, 3002)} == {"HELLO"}
    assert [ask(site, PUBLIC, 3002), ask(site, "127.0.0.1", 3003), ask(site, "127.0.0.1", 3004)] == [None] * 3
    child.terminate()
    finish(child)
    assert ask(site, "127.0.0.1", 3000) is None
    assert site.run(["true"], *published).lost == set()


@pytest.mark.unprivileged
@pytest.mark.backends("landlock")
def test_without_a_namespace_every_port_is_published_and_that_is_said(site):
    serve_inside(site, ["127.0.0.1:3000"], "--publish", "3000")
    assert ask(site, "127.0.0.1", 3000) == "HELLO"
    assert "unpublished-ports" in site.plan("--publish", "3000")["lost"]


@pytest.mark.unprivileged
@pytest.mark.backends("namespaces")
def test_a_port_that_cannot_be_published_stops_the_run(site):
    site.stage.serve(3000, address="127.0.0.1")
    site.stage.serve(3001, address="::1")
    for port, cause in [(3000, "in use"), (3001, "in use"), (80, "Permission denied")]:
        message = site.refuses_to_start("port-unavailable", "--publish", port)
        assert f"port {port}" in message and cause in message
    assert "both" in site.refuses_to_start("usage", "--publish", "3002", "--allow-port", "3002")


@pytest.mark.unprivileged
def test_a_sessions_job_is_published_and_its_commands_share_the_rules(site):
    site.stage.serve(443)
    site.stage.names.records = {"app.test": [PUBLIC]}
    session = Session(site, "--publish", "3000", *allowing("app.test"))
    first = site.spawn(session.argv("echo started; read"), stdin=subprocess.PIPE)
    assert first.stdout.readline() == b"started\n"
    session.run(python(SERVER, "background", "127.0.0.1:3000")).ok()
    assert ask(site, "127.0.0.1", 3000) == "HELLO"
    finish(first, b"\n").ok()
    wait_for(lambda: ask(site, "127.0.0.1", 3000) == "HELLO", "the job to take over the port")

    stand_in = session.run(shell(python("import socket; print(socket.gethostbyname('app.test'))"))).ok().strip()
    confined(session, {greet(stand_in, 443): PUBLIC, greet("app.test", 443): PUBLIC, greet("secret.test", 443): REFUSED,
                       "(s := send(connect('127.0.0.1', 3000), 'x'), s.shutdown(1), read(s))[2]": "X"})
    session.stop()
    wait_for(lambda: living(site) == [site.stage.holder.pid], "the session to end")
    assert ask(site, "127.0.0.1", 3000) is None


@pytest.mark.unprivileged
def test_a_sessions_job_keeps_its_way_out_after_its_command(site):
    server = site.stage.serve(443)
    site.stage.names.records = {"app.test": [PUBLIC]}
    session = Session(site, *allowing("app.test"))
    fetch = shell(python("import socket; socket.create_connection(('app.test', 443)).recv(64)"))
    assert session.run(f"mkfifo go; (read <go; {fetch}) >/dev/null 2>&1 &").one("exit")["background"]
    session.run("echo >go").ok()
    wait_for(lambda: server.log == [PUBLIC], "the job's connection")


@pytest.mark.unprivileged
@pytest.mark.backends("namespaces")
def test_commands_at_once_share_an_allowed_port_without_the_supervisor(site):
    site.stage.serve(5432)
    session = Session(site, "--no-supervisor", "--allow-port", "5432", *allowing(PUBLIC))
    first = site.spawn(session.argv("echo started; read"), stdin=subprocess.PIPE)
    assert first.stdout.readline() == b"started\n"
    expected = {greet("127.0.0.1", 5432): "127.0.0.1", f"tunnel('{PUBLIC}:5432')": PUBLIC}
    confined(session, expected)
    finish(first, b"\n").ok()
    confined(session, expected)


@pytest.mark.unprivileged
@pytest.mark.backends("namespaces")
def test_a_session_names_a_port_that_is_in_use(site):
    site.stage.serve(3000, address="127.0.0.1")
    assert "port 3000" in Session(site, "--publish", "3000").run(["echo", "ran"]).failed_with("port-unavailable")
