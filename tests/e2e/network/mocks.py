"""Servers that keep a log. A handler serves one connection, and what it returns goes into the log."""
import base64
import contextlib
import hashlib
import ipaddress
import select
import socket
import struct
import threading

from support.waiting import PATIENCE_S, wait_for


def in_background(function, *arguments):
    def run():
        with contextlib.suppress(OSError):
            function(*arguments)
    threading.Thread(target=run, daemon=True).start()


class Service:
    def __init__(self, world, listener, handler):
        self.listener, self.handler, self.contacts, self.log = listener, handler, 0, []
        world.cleanup.callback(listener.shutdown, socket.SHUT_RDWR)
        in_background(self._accept)

    def _accept(self):
        while True:
            connection = self.listener.accept()[0]
            self.contacts += 1
            in_background(self._serve, connection)

    def _serve(self, connection):
        with connection:
            connection.settimeout(PATIENCE_S)
            try:
                self.log.append(self.handler(connection))
            except ConnectionError as error:
                self.log.append(type(error))

    def finished(self):
        """The log, once every connection so far has been served."""
        wait_for(lambda: not select.select([self.listener], [], [], 0)[0] and len(self.log) == self.contacts,
                 "the server to finish")
        return self.log


def take(connection, count):
    data = b""
    while len(data) < count and (piece := connection.recv(count - len(data))):
        data += piece
    return data


def take_until(connection, end=b"\r\n\r\n"):
    data = b""
    while not data.endswith(end) and (byte := connection.recv(1)):
        data += byte
    return data.decode()


def take_all(connection):
    return b"".join(iter(lambda: connection.recv(1 << 20), b""))


def field(head, name):
    return next((line.split(": ", 1)[1] for line in head.split("\r\n") if line.startswith(f"{name}: ")), None)


def greet(connection):
    """Says at which address it was reached."""
    address = connection.getsockname()[0].removeprefix("::ffff:")
    connection.sendall(address.encode())
    return address


def echo(connection):
    while data := connection.recv(1 << 20):
        connection.sendall(data)


def digest(connection):
    """Answers only after the client's half-close."""
    answer = hashlib.sha256(take_all(connection)).hexdigest()
    with contextlib.suppress(ConnectionError):
        connection.sendall(answer.encode())
    return answer


def web(connection, head=None):
    """Answers one request or WebSocket handshake, and gives all that came until the client closed."""
    head = head or take_until(connection)
    if field(head, "Upgrade") == "websocket":
        return head + websocket(connection, head)
    body = (take_until(connection, b"0\r\n\r\n") if field(head, "Transfer-Encoding")
            else take(connection, int(field(head, "Content-Length") or 0)).decode())
    connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\nConnection: close\r\n\r\nhello")
    connection.shutdown(socket.SHUT_WR)
    return head + body + take_all(connection).decode()


def websocket(connection, head):
    """Sends one short message back."""
    assert field(head, "Connection").lower() == "upgrade"
    key = field(head, "Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    connection.sendall(b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                       b"Sec-WebSocket-Accept: " + base64.b64encode(hashlib.sha1(key.encode()).digest()) + b"\r\n\r\n")
    length, mask = take(connection, 2)[1] & 0x7f, take(connection, 4)
    message = bytes(byte ^ mask[index % 4] for index, byte in enumerate(take(connection, length)))
    connection.sendall(bytes([0x81, length]) + message)
    return message.decode()


def say_tunnel(connection):
    connection.sendall(b"tunnel")
    return ""


def http_proxy(inner=say_tunnel):
    """It forwards nothing: it answers requests itself, and `inner` stands at the end of each tunnel."""
    def handle(connection):
        head = take_until(connection)
        if not head.startswith("CONNECT "):
            return web(connection, head)
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return head + inner(connection)
    return handle


def socks_proxy(connection):
    """Gives the login, the host and the port."""
    def counted():
        return take(connection, take(connection, 1)[0])

    take(connection, 1)
    method, login = max(counted()), None
    connection.sendall(bytes([5, method]))
    if method:
        take(connection, 1)
        login = (counted() + b":" + counted()).decode()
        connection.sendall(b"\1\0")
    kind = take(connection, 4)[3]
    host = counted().decode() if kind == 3 else str(ipaddress.ip_address(take(connection, 4 if kind == 1 else 16)))
    port = int.from_bytes(take(connection, 2), "big")
    connection.sendall(b"\5\0\0\1" + bytes(6) + b"socks")
    return login, host, port


class NameServer:
    """`records` has each name's addresses, and `asked` every name that came, by UDP or TCP."""

    def __init__(self, stage):
        self.stage, self.records, self.asked, self.may_answer = stage, {}, [], threading.Event()
        self.may_answer.set()

    def listen(self, address):
        datagrams = self.stage.bound(address, 53, socket.SOCK_DGRAM)
        self.stage.serve(53, self._serve_stream, address)
        self.stage.world.cleanup.callback(self._stop, datagrams)
        in_background(self._serve_datagrams, datagrams)

    @staticmethod
    def _stop(datagrams):
        with contextlib.suppress(OSError):
            datagrams.shutdown(socket.SHUT_RDWR)

    def _serve_datagrams(self, datagrams):
        while (received := datagrams.recvfrom(512))[0]:
            datagrams.sendto(self._answer(received[0]), received[1])

    def _serve_stream(self, connection):
        while length := take(connection, 2):
            answer = self._answer(take(connection, int.from_bytes(length, "big")))
            connection.sendall(struct.pack("!H", len(answer)) + answer)

    def _answer(self, query):
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1:at + 1 + query[at]].decode())
            at += query[at] + 1
        name, (kind,) = ".".join(labels), struct.unpack_from("!H", query, at + 1)
        self.asked.append(name)
        self.may_answer.wait(PATIENCE_S)
        addresses = [ipaddress.ip_address(address).packed for address in self.records.get(name, [])]
        records = [struct.pack("!HHHIH", 0xc00c, kind, 1, 60, len(address)) + address
                   for address in addresses if len(address) == {1: 4, 28: 16}.get(kind)]
        flags = 0x8180 if name in self.records else 0x8183
        return query[:2] + struct.pack("!5H", flags, 1, len(records), 0, 0) + query[12:at + 5] + b"".join(records)
