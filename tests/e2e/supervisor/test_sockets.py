"""At every Landlock ABI the command's own sockets work as outside, and the host's are closed or named as lost."""
import os
import shutil
import socket

import pytest

from support import hosts, servers
from support.servers import assert_unreachable
from support.world import UNREACHABLE, shell

from .common import script, snippet

DATAGRAM = socket.SOCK_DGRAM
SEND_EVERY_WAY = """
import ast
family, address = ast.literal_eval(sys.argv[1])

def send_many(client):
    name = (struct.pack("H", family) + os.fsencode(address) if family == socket.AF_UNIX else
            struct.pack("H", family) + struct.pack("!H4s8x", address[1], socket.inet_aton(address[0])))
    name = ctypes.create_string_buffer(name, len(name))
    message = ctypes.create_string_buffer(struct.pack("PIPNPNiP", ctypes.addressof(name), len(name), 0, 0, 0, 0, 0, 0))
    check(libc.sendmmsg(client.fileno(), message, 1, 0))

for send in (lambda client: client.sendto(b"x", address), lambda client: client.sendmsg([b"x"], [], 0, address),
             lambda client: (client.connect(address), client.send(b"x")), send_many):
    print(attempt(lambda: send(socket.socket(family, socket.SOCK_DGRAM))))
"""


def may_lack(stage, loss):
    """Only a container, which cannot fetch descriptors, may be unable to tell the host's sockets from the command's."""
    return "docker" in stage and (loss == "loopback" or "abi" in stage)


def all_of(cases):
    return "\n".join(shell(script("own_sockets", *case)) for case in cases)


def test_the_commands_own_unix_sockets_work(staged):
    staged.mkdir("old")
    command = all_of([("AF_UNIX", "SOCK_STREAM", address) for address in ("./", "$W/old/", "$TMPDIR/", "@$W")] +
                     [("AF_UNIX", "SOCK_DGRAM", address) for address in ("$W/", "old/", "@$W")] +
                     [("AF_UNIX", "SOCK_SEQPACKET", "")])
    env = {"TMPDIR": staged.in_tmp()}
    result = staged.run(command, env=env)
    assert (result.ok(), result.denials) == (staged.host(command, env=env), [])


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_the_commands_own_loopback_works(staged, stage, kind):
    command = all_of([("AF_INET", kind, "127.0.0.1"), ("AF_INET6", kind, "::1")])
    expected = staged.call(command)
    if "Cannot assign" in expected.err or "not supported" in expected.err:
        pytest.skip("needs IPv6 on loopback")
    result = staged.run(command)
    if result.code != 0 and may_lack(stage, "loopback"):
        assert "loopback" in result.lost
    else:
        assert (result.ok(), result.denials) == (expected.ok(), [])


@pytest.mark.parametrize("where", ["outside", "workspace", "abstract"])
def test_a_host_unix_socket_is_closed_and_recorded(staged, stage, where):
    server = (servers.abstract(staged) if where == "abstract" else
              servers.at_path(staged, (staged.ws if where == "workspace" else staged.outside) / "daemon.sock"))
    if may_lack(stage, "host-sockets"):
        assert "host-sockets" in staged.run(["true"]).lost
        return
    result = assert_unreachable(staged, server, says=UNREACHABLE)
    denial = result.one("denied")
    assert "host-sockets" not in result.lost
    assert (denial["op"], denial["call"], denial["program"]) == ("connect", "connect", "python3")
    assert denial["path"] == os.fsdecode(server.address).replace("\0", "@")
    assert denial.get("grant") == (None if where == "abstract" else server.address)


@pytest.mark.parametrize("where", ["path", "abstract", "loopback"])
def test_no_kind_of_send_reaches_a_host_datagram_socket(staged, stage, where):
    server = {"path": lambda: servers.at_path(staged, staged.outside / "log.sock", DATAGRAM),
              "abstract": lambda: servers.abstract(staged, DATAGRAM),
              "loopback": lambda: servers.on_loopback(staged, DATAGRAM)}[where]()
    address = server.address.decode() if isinstance(server.address, bytes) else server.address
    command = snippet(SEND_EVERY_WAY, repr((server.family, address)))
    assert (staged.host(command), server.contacts()) == ("ok\n" * 4, 4)
    result = staged.run(command)
    assert len(result.ok().split()) == 4
    if server.contacts() != 4:
        assert where != "loopback" and may_lack(stage, "host-sockets") and "host-sockets" in result.lost


def test_a_host_port_is_closed_and_recorded(staged):
    server = servers.on_loopback(staged)
    result = assert_unreachable(staged, server, says=UNREACHABLE)
    denial = result.one("denied")
    assert (denial["op"], denial["rule"]) == ("connect", "network off")
    if "loopback" not in result.lost:
        assert (denial["host"], denial["port"]) == server.address and denial["grant"] == f"127.0.0.1:{server.port}"


@pytest.mark.as_root
@pytest.mark.stages("namespaces", "landlock", "landlock-abi2", "landlock-abi4", "landlock-docker")
def test_a_connection_beyond_loopback_is_recorded_with_its_address(staged):
    ip = shutil.which("ip", path="/usr/sbin:/usr/bin:/sbin:/bin") or pytest.skip("needs the program ip")
    if staged.call("unshare --net true").code != 0:
        pytest.skip("needs network namespaces")
    # The address exists only in this network namespace, which has no way out.
    own_network = ["unshare", "--net", "sh", "-ec",
                   f'{ip} link set lo up; {ip} address add 192.0.2.1/32 dev lo; exec "$@"', "sh"]
    with_server = snippet("server = socket.create_server(('192.0.2.1', 443));"
                          "sys.exit(os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:]))")
    result = staged.denies(snippet("socket.socket().connect(('192.0.2.1', 443))"), says=UNREACHABLE,
                           under=[*own_network, *with_server])
    assert result.denials == [{"event": "denied", "op": "connect", "call": "connect", "host": "192.0.2.1", "port": 443,
                               "program": "python3", "rule": "network off", "grant": "192.0.2.1:443"}]


@pytest.mark.stages("namespaces", "landlock", "landlock-abi2", "landlock-abi4", "landlock-docker")
def test_fast_open_is_no_way_to_a_host_port(staged):
    server = servers.on_loopback(staged)
    command = snippet(f"client = socket.socket(); client.sendto(b'', socket.MSG_FASTOPEN, {server.address});"
                      "client.recv(64)")
    assert_unreachable(staged, server, command=command, says=UNREACHABLE + "|not supported")


@pytest.mark.stages("namespaces", "namespaces-abi4", "landlock", "landlock-abi4", "landlock-abi8")
def test_a_host_socket_does_not_become_the_commands_own_by_taking_its_name(staged):
    server = servers.at_path(staged, staged.ws / "daemon.sock")
    command = snippet("""
own = socket.socket(socket.AF_UNIX)
own.bind("own.sock")
own.listen()
os.link("daemon.sock", "alias")
os.rename("alias", "own.sock")
client = socket.socket(socket.AF_UNIX)
try:
    client.connect("own.sock")
    client.recv(64)
finally:
    os.unlink("own.sock")
""")
    assert_unreachable(staged, server, command=command, says=UNREACHABLE)


def test_an_allowed_host_socket_answers(staged):
    server = servers.at_path(staged, staged.outside / "daemon.sock")
    result = staged.run(server.client(), "--allow-socket", server.address)
    assert (result.ok(), result.denials) == (servers.GREETING, [])


@pytest.mark.stages("namespaces", "landlock", "landlock-abi4")
def test_node_serves_and_fetches_on_its_own_loopback(staged):
    source = """
const server = http.createServer((_, response) => response.end("served")).listen(0, "127.0.0.1", () =>
    http.get({host: "127.0.0.1", port: server.address().port, agent: false},
             response => response.on("end", () => server.close()).pipe(process.stdout)));
"""
    result = staged.run([hosts.need_program("node"), "-e", source])
    assert (result.ok(), result.denials) == ("served", [])


@pytest.mark.stages("namespaces-abi4", "landlock-abi4")
def test_a_large_message_and_a_broken_pipe_behave_as_outside(staged):
    command = snippet("""
signals = []
signal.signal(signal.SIGPIPE, lambda *_: signals.append("SIGPIPE"))
left, right = socket.socketpair()
data = bytes(range(256)) * 20000
reader = threading.Thread(target=lambda: print(right.recv(len(data), socket.MSG_WAITALL) == data))
reader.start()
sent = left.sendmsg([data[:1000], data[1000:]])
left.shutdown(socket.SHUT_WR)
reader.join()
print(sent, attempt(left.sendmsg, [b"x"], [], socket.MSG_NOSIGNAL), attempt(left.sendmsg, [b"x"]), signals)
""")
    assert staged.run(command).ok() == staged.host(command) == "True\n5120000 EPIPE EPIPE ['SIGPIPE']\n"
