"""The program that attempts.py runs. It evaluates each argument, and prints the values or the names of the errors."""
import errno
import ipaddress
import json
import os
import socket
import struct
import sys


def connect(host, port):
    return socket.create_connection((host.encode(), port))


def read(stream):
    with stream:
        return b"".join(iter(lambda: stream.recv(1 << 20), b"")).decode("latin-1")


def greet(host, port):
    return read(connect(host, port))


def look_up(name):
    return sorted({entry[4][0] for entry in socket.getaddrinfo(name.encode(), None)})


def proxy():
    host, port = os.environ["http_proxy"].removeprefix("http://").split(":")
    return connect(host, int(port))


def send(stream, text):
    stream.sendall(text.encode("latin-1"))
    return stream


def status(request):
    """The proxy's status for this request."""
    return int(read(send(proxy(), request)).split()[1])


def head(stream):
    data = b""
    while not data.endswith(b"\r\n\r\n") and (byte := stream.recv(1)):
        data += byte
    return data.decode()


def open_tunnel(target):
    stream = send(proxy(), f"CONNECT {target} HTTP/1.1\r\n\r\n")
    return int(head(stream).split()[1]), stream


def tunnel(target):
    """What the server says, or the proxy's status."""
    code, stream = open_tunnel(target)
    return read(stream) if code == 200 else code


def socks(host, port, command=1):
    """What the server says, or the proxy's code."""
    try:
        address = ipaddress.ip_address(host)
        target = bytes([1 if address.version == 4 else 4]) + address.packed
    except ValueError:
        target = bytes([3, len(host)]) + host.encode()
    stream = proxy()
    stream.sendall(b"\5\1\0" + bytes([5, command, 0]) + target + struct.pack("!H", port))
    answer = read(stream)
    return ord(answer[3]) or answer[12:]


def websocket(stream, target):
    send(stream, f"GET {target} HTTP/1.1\r\nHost: app.test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
         "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n")
    assert head(stream).startswith("HTTP/1.1 101 ")
    return read(send(stream, "\x81\x84\0\0\0\0ping"))[2:]


def outcome(expression):
    try:
        return eval(expression)
    except socket.gaierror:
        return "no such name"
    except OSError as error:
        return errno.errorcode[error.errno]


exec(sys.argv[1])
print(json.dumps([outcome(expression) for expression in sys.argv[2:]]))
