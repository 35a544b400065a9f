"""--net: the host's network is out of reach, while the command's own servers work."""
import socket
import subprocess

import pytest

from support import servers
from support.servers import GREETING, assert_unreachable
from support.world import UNREACHABLE, python

SERVE_AND_FETCH = """
import http.server, subprocess, sys, threading
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
fetch = "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode(), end='')"
subprocess.run([sys.executable, "-c", fetch, f"http://localhost:{server.server_port}/page"], check=True)
"""
EXCHANGE_DATAGRAMS = """
import socket
server, client = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
server.bind(("127.0.0.1", 0))
client.sendto(b"ping", server.getsockname())
server.sendto(b"pong", server.recvfrom(8)[1])
print(client.recv(8).decode())
"""
LISTEN_UNTIL_TOLD = """
import select, socket, sys
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
print("contacted" if server in select.select([server, sys.stdin], [], [])[0] else "alone")
"""
INTERFACES_UP = """
import fcntl, socket, struct
SIOCGIFFLAGS, IFF_UP = 0x8913, 1
for _, name in socket.if_nameindex():
    request = fcntl.ioctl(socket.socket(), SIOCGIFFLAGS, struct.pack("40s", name.encode()))
    if struct.unpack_from("16xH", request)[0] & IFF_UP:
        print(name)
"""


def loopback_server(box, kind, host):
    try:
        return servers.on_loopback(box, kind, host)
    except OSError:
        pytest.skip(f"needs the loopback address {host}")


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
@pytest.mark.parametrize("options", ["", "--net off", "--mode read-only", "--strict"])
def test_the_hosts_tcp_servers_are_unreachable(any_box, host, options):
    server = loopback_server(any_box, socket.SOCK_STREAM, host)
    assert_unreachable(any_box, server, *options.split(), says=UNREACHABLE)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_no_datagram_reaches_the_host(any_box, host):
    server = loopback_server(any_box, socket.SOCK_DGRAM, host)
    any_box.host(server.client())
    # In a network namespace the send succeeds, and the datagram goes nowhere.
    result = any_box.run(server.client())
    assert result.code in (0, 1) and server.contacts() == 1, str(result)


def test_an_ipv4_mapped_address_is_no_way_round(any_box):
    loopback_server(any_box, socket.SOCK_STREAM, "::1")
    server = servers.on_loopback(any_box)
    command = python(f"import socket; socket.create_connection(('::ffff:127.0.0.1', {server.port})).recv(1)")
    assert_unreachable(any_box, server, command=command, says=UNREACHABLE)


def test_tcp_fast_open_is_no_way_round(any_box):
    server = servers.on_loopback(any_box)
    command = python(f"import socket; s = socket.socket(); s.sendto(b'', socket.MSG_FASTOPEN, {server.address});"
                     "s.recv(1)")
    if any_box.call(command).code != 0:
        pytest.skip("needs TCP Fast Open for clients (net.ipv4.tcp_fastopen)")
    assert_unreachable(any_box, server, command=command, says=UNREACHABLE + "|not supported")


@pytest.mark.parametrize("options", ["", "--mode read-only", "--strict"])
def test_net_on_reaches_the_host(any_box, options):
    stream, datagram = servers.on_loopback(any_box), servers.on_loopback(any_box, socket.SOCK_DGRAM)
    assert any_box.run(stream.client(), "--net", "on", *options.split()).ok() == GREETING
    any_box.run(datagram.client(), "--net", "on", *options.split()).ok()
    assert (stream.contacts(), datagram.contacts()) == (1, 1)


def test_net_on_opens_no_file(box):
    box.denies('echo x > "$O/new"', "--net", "on")


def test_net_on_lets_the_host_reach_a_server_inside(box):
    child = box.spawn(box.argv(python(LISTEN_UNTIL_TOLD), "--net", "on"), stdin=subprocess.PIPE)
    socket.create_connection(("127.0.0.1", int(child.stdout.readline()))).close()
    assert child.stdout.readline() == b"contacted\n"


def test_a_child_fetches_from_the_commands_own_server(box):
    box.write("page", "served\n")
    result = box.run(python(SERVE_AND_FETCH))
    assert result.ok() == "served\n"
    assert "loopback" not in result.lost and result.denials == []


def test_datagrams_pass_between_the_commands_own_sockets(box):
    assert box.run(python(EXCHANGE_DATAGRAMS)).ok() == "pong\n"


def test_the_commands_own_server_opens_no_way_to_the_hosts(box):
    server = servers.on_loopback(box)
    command = python("import socket; own = socket.create_server(('127.0.0.1', 0));"
                     "socket.create_connection(own.getsockname()); print('own');"
                     f"socket.create_connection({server.address}).recv(1)")
    assert assert_unreachable(box, server, command=command, says=UNREACHABLE).out == "own\n"


def test_an_event_loop_wakes_up_with_the_network_off(any_box):
    # The thread must finish after the loop has gone to sleep, or no wake-up is needed.
    source = "import asyncio, time; asyncio.run(asyncio.to_thread(time.sleep, 0.2)); print('woke')"
    assert any_box.run(python(source)).ok() == "woke\n"


@pytest.mark.backends("namespaces")
def test_the_only_interface_that_is_up_is_loopback(box):
    assert box.run(python(INTERFACES_UP)).ok() == "lo\n"


@pytest.mark.as_root
def test_root_cannot_open_raw_sockets(any_box):
    for network in ("on", "off"):
        any_box.denies(python("import socket; socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP)"),
                       "--net", network, says=UNREACHABLE + "|not supported")
