"""The host's Unix sockets are closed unless allowed by name; the command's own always work."""
import socket

import pytest

from support import servers
from support.servers import GREETING, assert_unreachable
from support.world import UNREACHABLE, python

TALK_TO_A_CHILD = """
import os, socket, sys
address = os.path.expandvars(sys.argv[1]).replace("@", "\\0")
server = socket.socket(socket.AF_UNIX)
server.bind(address)
server.listen()
if os.fork() == 0:
    client = socket.socket(socket.AF_UNIX)
    client.connect(address)
    client.send(b"echo")
    os._exit(0)
if os.wait()[1] == 0:
    print(server.accept()[0].recv(8).decode())
"""
PASS_A_DESCRIPTOR = """
import os, socket
left, right = socket.socketpair()
socket.send_fds(left, [b"x"], [os.open(os.environ["O"] + "/file", os.O_RDONLY)])
print(os.read(socket.recv_fds(right, 1, 1)[1][0], 64).decode(), end="")
"""


@pytest.mark.parametrize("network", ["off", "on"])
@pytest.mark.parametrize("where", ["outside", "workspace", "tmp"])
def test_a_host_socket_is_closed_wherever_it_lies(box, where, network):
    directory = {"outside": box.outside, "workspace": box.ws, "tmp": box.in_tmp()}[where]
    assert_unreachable(box, servers.at_path(box, directory / "daemon.sock"), "--net", network, says=UNREACHABLE)


@pytest.mark.parametrize("network", ["off", "on"])
@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["stream", "datagram"])
def test_an_abstract_host_socket_is_closed(box, kind, network):
    assert_unreachable(box, servers.abstract(box, kind), "--net", network, says=UNREACHABLE)


@pytest.mark.parametrize("kind", [socket.SOCK_DGRAM, socket.SOCK_SEQPACKET], ids=["datagram", "seqpacket"])
def test_other_kinds_of_host_socket_are_closed(box, kind):
    assert_unreachable(box, servers.at_path(box, box.outside / "log.sock", kind), says=UNREACHABLE)


def test_a_link_is_no_way_to_a_host_socket(box):
    server = servers.at_path(box, box.outside / "daemon.sock")
    box.symlink("mine.sock", server.address)
    assert_unreachable(box, server, command=server.client("mine.sock"), says=UNREACHABLE)


def test_without_the_supervisor_a_host_socket_is_closed_or_the_loss_is_named(box):
    server = servers.at_path(box, box.outside / "daemon.sock")
    assert box.host(server.client()) == GREETING
    result = box.run(server.client(), "--no-supervisor")
    assert (result.out == GREETING) == ("host-sockets" in result.lost)


@pytest.mark.parametrize("options", ["", "--net on", "--strict", "--mode read-only"])
def test_allow_socket_opens_that_socket_only(box, options):
    allowed, other = (servers.at_path(box, box.outside / name) for name in ("allowed.sock", "other.sock"))
    options = ["--allow-socket", allowed.address, *options.split()]
    assert box.run(allowed.client(), *options).ok() == GREETING
    assert_unreachable(box, other, *options, says=UNREACHABLE)


def test_an_allowed_socket_cannot_be_replaced(box):
    server = servers.at_path(box, box.outside / "allowed.sock")
    assert box.run(["rm", server.address], "--allow-socket", server.address).code == 1
    assert box.host(server.client()) == GREETING


def test_allow_socket_takes_a_directory(box):
    allowed, other = (servers.at_path(box, box.outside / name) for name in ("run/a.sock", "b.sock"))
    assert box.run(allowed.client(), "--allow-socket", box.outside / "run").ok() == GREETING
    assert_unreachable(box, other, "--allow-socket", box.outside / "run", says=UNREACHABLE)


def test_allow_socket_needs_a_socket(world):
    for name in ("absent.sock", "file"):
        assert name in world.refuses_to_start("bad-path", "--allow-socket", world.outside / name)


def test_the_ssh_agent_is_open_only_with_the_network_on(box):
    agent = servers.at_path(box, box.outside / "agent.sock")
    env = {"SSH_AUTH_SOCK": agent.address}
    assert box.run(agent.client(), "--net", "on", env=env).ok() == GREETING
    assert_unreachable(box, agent, env=env, says=UNREACHABLE)


@pytest.mark.parametrize("address", ["own.sock", "$W/sub/own.sock", "$TMPDIR/own.sock", "@$TEST_WORLD"])
def test_the_commands_own_sockets_work(any_box, address):
    any_box.mkdir("sub")
    assert any_box.run(python(TALK_TO_A_CHILD, address), env={"TMPDIR": any_box.in_tmp()}).ok() == "echo\n"


def test_descriptors_pass_over_a_socket_pair(any_box):
    assert any_box.run(python(PASS_A_DESCRIPTOR)).ok() == "original\n"
