"""Ways by which bytes could go to the wrong place, or be lost, although the connection itself was judged rightly."""
import json
import socket
import struct
import threading

import pytest

from support import hosts, servers
from support.waiting import PATIENCE_S
from support.world import python

from . import mocks
from .attempts import allowing, confined, greet, with_proxy
from .stage import PRIVATE, PUBLIC, Stage

pytestmark = pytest.mark.unprivileged

BY_ANOTHER_INTERFACE = """
import errno, socket, struct
own, sender = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
own.bind(("127.0.0.1", 0))
def send(interface, *address):
    info = struct.pack("i4s4x", socket.if_nametoindex(interface), socket.inet_aton("192.0.2.1"))
    try:
        return sender.sendmsg([b"x"], [(socket.IPPROTO_IP, 8, info)], 0, *address)
    except OSError as error:
        return errno.errorcode[error.errno]
print(send("lo", own.getsockname()), send("d0", own.getsockname()), end=" ")
sender.connect(own.getsockname())
print(send("d0"))
"""


def sending(*lines):
    return python("\n".join(["import select, socket", f"s = socket.create_connection(('{PUBLIC}', 80))", *lines]))


@pytest.mark.backends("landlock")
def test_a_datagram_cannot_name_another_interface(box):
    Stage(box, as_root=True)
    box.host("PATH=$PATH:/usr/sbin:/sbin; ip link add d0 type veth peer name d1; ip address add 192.0.2.1/24 dev d0;"
             "ip link set d0 up; ip link set d1 up")
    assert box.host(python(BY_ANOTHER_INTERFACE)) == "1 1 1\n"
    assert box.run(python(BY_ANOTHER_INTERFACE)).ok() == "1 ENETUNREACH ENETUNREACH\n"


@pytest.mark.parametrize("flag", ["--http2", "--http1.1"])
def test_a_server_that_keeps_its_connection_gets_no_request_for_another(site, flag):
    def keep_open(connection):
        heads = []
        while head := mocks.take_until(connection):
            heads.append(head.split()[1])
            connection.sendall(b"HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nok")
        return heads

    first, second = site.stage.serve(81, keep_open), site.stage.serve(82, keep_open)
    fetch = ["curl", "-fsS", flag, f"http://{PUBLIC}:81/a", f"http://{PUBLIC}:82/b"]
    assert site.run(fetch, *allowing(PUBLIC), *with_proxy(site)).ok() == "okok"
    assert (first.finished(), second.finished()) == ([["/a"]], [["/b"]])


def test_what_is_still_in_the_commands_own_socket_at_its_exit_arrives(site):
    server = site.stage.serve(80, lambda connection: len(mocks.take_all(connection)))
    site.run(sending("s.setsockopt(socket.SOL_SOCKET, 47, 4 << 20)  # SO_MAX_PACING_RATE", "s.sendall(bytes(2 << 20))"),
             *allowing(PUBLIC)).ok()
    assert server.finished() == [2 << 20]


@pytest.mark.backends("namespaces")
def test_bytes_after_urgent_data_arrive(site):
    def send_with_urgent_byte(connection):
        connection.sendall(bytes(600000))
        connection.send(b"!", socket.MSG_OOB)
        connection.sendall(b"after")
        connection.close()
        site.write("sent")

    site.stage.serve(80, send_with_urgent_byte)
    late_reader = sending("import os", "while not os.path.exists('sent'): os.sched_yield()",
                          "print(s.makefile('rb').read()[-5:].decode())")
    assert site.run(late_reader, *allowing(PUBLIC)).ok() == "after\n"


def test_the_time_out_ends_the_wait_at_exit_and_the_server_learns_of_the_cut(site):
    has_exited = threading.Event()
    server = site.stage.serve(80, lambda connection: has_exited.wait(PATIENCE_S) and len(mocks.take_all(connection)))
    fill = "while select.select([], [s], [], .2)[1]: s.send(bytes(1 << 16), socket.MSG_DONTWAIT)"
    site.run(sending(fill), *allowing(PUBLIC), "--timeout", "2", timeout=8).ok()
    has_exited.set()
    assert server.finished() == [ConnectionResetError]


@pytest.mark.backends("namespaces")
def test_a_reset_reaches_a_client_that_is_blocked_in_writing(site):
    def flood_and_reset(connection):
        connection.settimeout(.3)
        with pytest.raises(TimeoutError):
            while True:
                connection.sendall(bytes(1 << 20))
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    site.stage.serve(80, flood_and_reset)
    assert "ConnectionResetError" in site.run(sending("s.sendall(bytes(1 << 28))"), *allowing(PUBLIC)).err


def test_an_allowed_name_is_not_looked_up_in_a_search_domain(site):
    site.stage.write("resolv.conf", site.read(site.stage.etc / "resolv.conf") + "search corp.test\n")
    site.stage.names.records = {"a.ok.test.corp.test": [PUBLIC]}
    server = site.stage.serve(80)
    confined(site, {greet("a.ok.test", 80): "EHOSTUNREACH"}, *allowing("*.ok.test"))
    assert (set(site.stage.names.asked), server.contacts) == ({"a.ok.test"}, 0)


def test_only_the_name_servers_port_53_leads_to_the_sandboxs_own(site):
    site.stage.serve(53, address=PUBLIC)
    assert confined(site, {greet(PUBLIC, 53): "ENETUNREACH"}).denials[0]["port"] == 53


@pytest.mark.parametrize("option", [["--allow-port", "5432"], ["--allow-host", "db.test"]])
def test_a_pinned_name_does_not_go_to_the_users_proxy(site, option):
    proxy = site.stage.serve(3128, mocks.http_proxy(), PRIVATE)
    site.stage.serve(5432)
    confined(site, {greet("db.test", 5432): "127.0.0.1"}, "--resolve", "db.test=127.0.0.1", *option,
             env={"https_proxy": f"http://{PRIVATE}:3128"})
    assert proxy.contacts == 0


def test_a_project_that_turns_the_network_off_does_not_get_the_proxys_password(world):
    env = {"https_proxy": "http://me:secret@127.0.0.1:1"}
    world.write(world.home / ".config/cordon/config.json", json.dumps({"allowHosts": ["app.test"]}))
    world.write(".cordon.json", '{"network": "off"}')
    assert "secret" in world.run(["env"], "--net", "on", env=env).ok()
    assert "secret" not in world.run(["env"], env=env).ok()


@pytest.mark.backends("namespaces")
def test_an_internet_socket_that_is_passed_in_is_named_as_a_loss(box):
    with socket.create_connection(servers.on_loopback(box).address) as stream:
        assert "inherited-sockets" in box.run("true", stdin=stream).lost
    assert "inherited-sockets" not in box.run("true").lost


def test_a_long_answer_passes_the_proxy_and_a_broken_one_is_a_failure(site):
    def answer(text):
        return lambda connection: mocks.take_until(connection) and connection.sendall(text)

    site.stage.serve(81, answer(b"HTTP/1.1 200 OK\r\nA: " + b"a" * 70000 + b"\r\nContent-Length: 2\r\n\r\nok"))
    site.stage.serve(82, answer(b"HTTP/1.1 200 OK\r\nA: a\r\n"))
    script = f"curl -s http://{PUBLIC}:81/; curl -s http://{PUBLIC}:82/ || echo ' failed'"
    assert site.run(script, *allowing(PUBLIC), *with_proxy(site)).ok() == "ok failed\n"


def test_the_users_proxy_is_looked_up_in_the_search_domains(site):
    site.stage.write("resolv.conf", site.read(site.stage.etc / "resolv.conf") + "search cluster.test\n")
    site.stage.names.records = {"squid.proxy.cluster.test": [PRIVATE]}
    site.stage.serve(3128, mocks.http_proxy(), PRIVATE)
    confined(site, {"tunnel('app.test:443')": "tunnel"}, *allowing("app.test"), env={"https_proxy": "squid.proxy:3128"})


def test_a_unix_server_sees_its_clients_own_number(box):
    hosts.need_landlock(10)
    source = ("import os, socket as s; l = s.create_server('s', family=s.AF_UNIX); s.socket(s.AF_UNIX).connect('s');"
              "print(int.from_bytes(l.accept()[0].getsockopt(1, s.SO_PEERCRED, 4), 'little') == os.getpid())")
    assert box.run(python(source)).ok() == "True\n"
