"""A host in its own user, network and mount namespaces. All of its addresses are on its own loopback device."""
import socket

from support import hosts
from support.waiting import PATIENCE_S
from support.world import python

from . import mocks

PUBLIC, OTHER_PUBLIC, PRIVATE = "203.0.113.10", "198.51.100.10", "10.1.2.3"
PUBLIC6, OTHER_PUBLIC6, PRIVATE6 = "2001:db8::10", "2001:db8:1::10", "fd12::3"
NAME_SERVER = "203.0.113.53"

# It keeps the namespaces alive, and makes sockets in them. An IPv4 address brings the whole of its class.
HOLDER = f"""
import ctypes, fcntl, os, socket, struct, sys
SIOCSIFFLAGS, SIOCSIFADDR, IFF_UP, MS_BIND, IFA_F_TENTATIVE = 0x8914, 0x8916, 1, 0x1000, 0x40
mount = ctypes.CDLL(None).mount
for name in os.listdir(sys.argv[1]):
    assert mount(f"{{sys.argv[1]}}/{{name}}".encode(), f"/etc/{{name}}".encode(), None, MS_BIND, None) == 0, name
assert not os.path.isdir("/var/run/nscd") or mount(b"none", b"/var/run/nscd", b"tmpfs", 0, None) == 0
four, six = socket.socket(), socket.socket(socket.AF_INET6)
fcntl.ioctl(four, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
for number, address in enumerate({[PUBLIC, OTHER_PUBLIC, PRIVATE]}):
    alias = b"lo:%d" % number
    fcntl.ioctl(four, SIOCSIFADDR, struct.pack("16sH2x4s16x", alias, four.family, socket.inet_aton(address)))
for address in {[PUBLIC6, OTHER_PUBLIC6, PRIVATE6]}:
    fcntl.ioctl(six, SIOCSIFADDR, struct.pack("16sIi", socket.inet_pton(six.family, address), 128, 1))
while any(int(line.split()[4], 16) & IFA_F_TENTATIVE for line in open("/proc/net/if_inet6")):
    os.sched_yield()
channel = socket.socket(fileno=0)
while request := channel.recv(2):
    with socket.socket(*request) as made:
        socket.send_fds(channel, [b"."], [made.fileno()])
"""


class Stage:
    """Every later command of the world starts there. `names` is its name server."""

    def __init__(self, world, as_root=False):
        hosts.need_backend(world, "namespaces")
        self.world, self.etc = world, world.root / "etc"
        self.write("hosts", "127.0.0.1 localhost\n::1 localhost\n")
        self.write("resolv.conf", f"nameserver {NAME_SERVER}\n")
        self.write("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")
        self.channel, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        world.cleanup.enter_context(self.channel).settimeout(PATIENCE_S)
        user = "--map-root-user" if as_root else "--map-current-user"
        with far_end:
            self.holder = world.spawn(["unshare", user, "--keep-caps", "--net", "--mount", *python(HOLDER, self.etc)],
                                      stdin=far_end, stderr=None)
        self.names = mocks.NameServer(self)
        self.names.listen(NAME_SERVER)
        self.spawn_outside, world.spawn = world.spawn, self.spawn

    def spawn(self, command, *, cwd=".", under=(), **keywords):
        enter = ["nsenter", "--target", self.holder.pid, "--user", "--net", "--mount", "--preserve-credentials",
                 "env", "--chdir", self.world.ws / cwd]
        return self.spawn_outside(command, under=[*enter, *under], **keywords)

    def write(self, name, content):
        """Sets a file of /etc."""
        self.world.write(self.etc / name, content)

    def new_socket(self, address, kind=socket.SOCK_STREAM):
        self.channel.send(bytes([socket.AF_INET6 if ":" in address else socket.AF_INET, kind]))
        _, (fd,), _, _ = socket.recv_fds(self.channel, 1, 1)
        return self.world.cleanup.enter_context(socket.socket(fileno=fd))

    def bound(self, address, port, kind=socket.SOCK_STREAM):
        made = self.new_socket(address, kind)
        made.bind((address, port))
        return made

    def listener(self, port, address="::"):
        made = self.bound(address, port)
        made.listen(socket.SOMAXCONN)
        return made

    def serve(self, port, handler=mocks.greet, address="::"):
        """At all of the host's addresses, unless one is given."""
        return mocks.Service(self.world, self.listener(port, address), handler)

    def connect(self, address, port):
        made = self.new_socket(address)
        made.settimeout(PATIENCE_S)
        made.connect((address, port))
        return made
