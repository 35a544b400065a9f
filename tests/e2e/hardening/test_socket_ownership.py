"""A command cannot pass one of the host's sockets off as its own."""
import os
import socket

import pytest

from supervisor.common import snippet
from support import hosts, servers
from support.world import UNREACHABLE, python

from .mounts import fake_socket_file

CONNECT_BESIDE_A_NAMESAKE = """
import itertools
name = b"\\0" + sys.argv[1].encode()
namesake = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
namesake.bind(name)

def unsettle_the_table():
    # The same 16-bit words in another order hash alike, so these come and go next to the host's line.
    words = [name[i:i + 2] for i in range(2, len(name), 2)]
    names = [name[:2] + b"".join(order) for order in itertools.islice(itertools.permutations(words), 1, 101)]
    for _ in range(100000):
        held = [socket.socket(socket.AF_UNIX) for _ in names]
        for one, other_name in zip(held, names):
            attempt(one.bind, other_name)

threading.Thread(target=unsettle_the_table, daemon=True).start()
for _ in range(300):
    if (outcome := attempt(socket.socket(socket.AF_UNIX).connect, name)) == "ok":
        os._exit(0)
sys.exit(os.strerror(getattr(errno, outcome)))
"""
OWN_ABSTRACT_NAMES = """
for name in ("\\0" + W, "\\0" + W + "\\0@", ""):
    server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
    server.bind(name)
    server.listen()
    receiver, sender = (socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) for _ in range(2))
    receiver.bind(name)
    print(attempt(client.connect, server.getsockname()), attempt(sender.sendto, b"x", receiver.getsockname()))
"""
LISTEN_ON_A_FILE_AND_CONNECT = """
fd = os.open(sys.argv[1], os.O_PATH)
print(os.fstat(fd).st_ino, libc.listen(fd, 1), errno.errorcode[ctypes.get_errno()], flush=True)
socket.create_connection(("127.0.0.1", int(sys.argv[2])))
"""
RAISE_LOOPBACK = """
import fcntl, os, socket, struct, sys
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
os.execv(sys.argv[1], sys.argv[1:])
"""
TALK_TO_ITSELF = """
server = socket.create_server((sys.argv[1], 0))
socket.create_connection(server.getsockname())
"""


@pytest.fixture
def early_landlock(box):
    """Without scopes, only the deputy keeps the host's abstract sockets closed."""
    hosts.need_landlock(4)
    box.env["CORDON_LANDLOCK_ABI"] = 4
    box.options += ["--net", "on"]
    return box


@pytest.mark.one_user
def test_a_namesake_of_another_type_does_not_open_an_abstract_socket(early_landlock):
    name = "x" + os.urandom(8).hex()
    server = servers.Server(early_landlock, socket.AF_UNIX, "\0" + name, socket.SOCK_STREAM)
    servers.assert_unreachable(early_landlock, server, command=snippet(CONNECT_BESIDE_A_NAMESAKE, name),
                               says=UNREACHABLE)


def test_the_commands_own_abstract_names_work_in_every_type(early_landlock):
    assert early_landlock.run(snippet(OWN_ABSTRACT_NAMES)).ok() == "ok ok\n" * 3


@pytest.mark.as_root
@pytest.mark.backends("landlock")
def test_a_file_with_a_listeners_inode_number_does_not_open_it(box):
    server = servers.on_loopback(box)
    inode = os.fstat(server.socket.fileno()).st_ino
    launcher, path = fake_socket_file(box, inode)
    result = servers.assert_unreachable(box, server, command=snippet(LISTEN_ON_A_FILE_AND_CONNECT, path, server.port),
                                        under=launcher, says=UNREACHABLE)
    assert result.out == f"{inode} -1 EBADF\n"


@pytest.mark.one_user
@pytest.mark.backends("landlock")
def test_listening_at_dockers_resolver_address_does_not_open_it(box):
    hosts.need_backend(box, "namespaces")
    own_network = ["unshare", "--map-root-user", "--net", *python(RAISE_LOOPBACK)]
    box.denies(snippet(TALK_TO_ITSELF, "127.0.0.11"), under=own_network, says=UNREACHABLE)
    box.run(snippet(TALK_TO_ITSELF, "127.0.0.2"), under=own_network).ok()
