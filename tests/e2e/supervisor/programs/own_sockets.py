"""own_sockets FAMILY TYPE ADDRESS: a parent and its child talk over sockets of their own, and print what they see."""
import os
import socket
import sys

family, kind = getattr(socket, sys.argv[1]), getattr(socket, sys.argv[2])
is_unix = family == socket.AF_UNIX


def address(suffix):
    return os.path.expandvars(sys.argv[3]).replace("@", "\0") + suffix if is_unix else (sys.argv[3], 0)


def shown(name):
    return ascii(name if is_unix else name[0])


def be_client():
    client = socket.socket(family, kind)
    client.bind(address("client"))
    if kind == socket.SOCK_DGRAM:
        client.sendto(b"sendto", server.getsockname())
        client.sendmsg([b"send", b"msg"], [], 0, server.getsockname())
    client.connect(server.getsockname())
    reader, writer = os.pipe()
    os.write(writer, b"through a passed descriptor")
    socket.send_fds(client, [b"connected"], [reader] if is_unix else [])
    print(client.recv(64), shown(client.getsockname()), shown(client.getpeername()), flush=True)


def be_server():
    if kind == socket.SOCK_DGRAM:
        connection, (data, peer) = server, server.recvfrom(64)
        print(data, server.recv(64))
    else:
        connection, peer = server.accept()
    data, fds = socket.recv_fds(connection, 64, 1)[:2]
    print(data, [os.read(fd, 64) for fd in fds], shown(peer), shown(server.getsockname()), flush=True)
    connection.sendto(b"answer", peer) if kind == socket.SOCK_DGRAM else connection.send(b"answer")


server = socket.socket(family, kind)
server.bind(address("server"))
if kind != socket.SOCK_DGRAM:
    server.listen()
if (child := os.fork()) == 0:
    be_server()
    sys.exit()
try:
    be_client()
except OSError:
    os.kill(child, 9)
    raise
if is_unix and "@" not in sys.argv[3]:
    os.unlink(address("server"))
    os.unlink(address("client"))
sys.exit(os.wait()[1] != 0)
