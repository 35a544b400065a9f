"""Servers outside the sandbox, on loopback and Unix sockets."""
import os
import select
import socket
import threading

from .waiting import PATIENCE_S
from .world import python

CLIENT = """
import ast, socket, sys
family, kind, address = ast.literal_eval(sys.argv[1])
client = socket.socket(family, kind)
if kind == socket.SOCK_DGRAM:
    client.sendto(b"ping", address)
else:
    client.connect(address)
    print(client.recv(64).decode())
"""
GREETING = "greetings\n"


class Server:
    """Greets each connection, and counts connections or datagrams."""

    def __init__(self, world, family, address, kind):
        self.family, self.kind = int(family), int(kind)
        self.socket = world.cleanup.enter_context(socket.socket(family, kind))
        self.socket.bind(address)
        self.socket.setblocking(False)
        self.address = self.socket.getsockname()
        self._count, self._lock = 0, threading.Lock()
        if kind != socket.SOCK_DGRAM:
            self.socket.listen()
            stop = os.eventfd(0)
            thread = threading.Thread(target=self._serve, args=(stop,), daemon=True)
            thread.start()
            world.cleanup.callback(os.close, stop)
            world.cleanup.callback(thread.join, PATIENCE_S)
            world.cleanup.callback(os.eventfd_write, stop, 1)

    def _serve(self, stop):
        events = select.poll()
        events.register(stop, select.POLLIN)
        events.register(self.socket, select.POLLIN)
        while stop not in dict(events.poll()):
            self.contacts()

    def _take_one(self):
        if self.kind == socket.SOCK_DGRAM:
            self.socket.recv(64)
            return
        with self.socket.accept()[0] as connection:
            connection.send(GREETING.strip().encode(), socket.MSG_NOSIGNAL)

    def contacts(self):
        """How many clients have got through so far, including any still in the queue."""
        with self._lock:
            while True:
                try:
                    self._take_one()
                except BlockingIOError:
                    return self._count
                except ConnectionError:
                    pass
                self._count += 1

    @property
    def port(self):
        return self.address[1]

    def client(self, address=None):
        """A command that prints GREETING if it gets through, or that sends one datagram."""
        return python(CLIENT, repr((self.family, self.kind, address or self.address)))


def on_loopback(world, kind=socket.SOCK_STREAM, host="127.0.0.1"):
    return Server(world, socket.AF_INET6 if ":" in host else socket.AF_INET, (host, 0), kind)


def at_path(world, path, kind=socket.SOCK_STREAM):
    world.mkdir(path.parent)
    server = Server(world, socket.AF_UNIX, str(path), kind)
    world.own(path)
    return server


def abstract(world, kind=socket.SOCK_STREAM):
    return Server(world, socket.AF_UNIX, f"\0{world.root.name}-{int(kind)}", kind)


def assert_unreachable(world, server, *options, says, command=None, **keywords):
    """Only the unconfined attempt gets through."""
    before = server.contacts()
    result = world.denies(command or server.client(), *options, says=says, **keywords)
    assert server.contacts() == before + 1
    return result
