"""A connection through the gateway behaves like one that is not."""
import contextlib
import hashlib
import random
import resource
import signal
import socket
import struct
import subprocess
import threading

import pytest

from sessions.sessions import living
from support.waiting import PATIENCE_S, wait_for
from support.world import finish

from . import mocks
from .attempts import allowing, client, confined, greet, unconfined, with_proxy
from .stage import PUBLIC

pytestmark = pytest.mark.unprivileged

LARGE = 16 << 20
STREAMS = """
import hashlib, random, selectors, threading
def noise(size):
    return random.Random(size).randbytes(size)
def upload(stream, size):
    stream.sendall(noise(size))
    stream.shutdown(socket.SHUT_WR)
    return stream
def round_trip(stream, size):
    threading.Thread(target=upload, args=(stream, size)).start()
    return read(stream).encode("latin-1") == noise(size)
def reset(stream):
    stream.recv(1)
    stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    stream.close()
def without_blocking(host, port):
    stream, selector = socket.socket(), selectors.EpollSelector()
    stream.setblocking(False)
    stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT, 3)
    selector.register(stream, selectors.EVENT_READ)
    stream.connect_ex((host, port))
    selector.select()
    return stream.recv(64).decode(), stream.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT), os.get_blocking(
        stream.fileno())
"""


def digest_of(size):
    return hashlib.sha256(random.Random(size).randbytes(size)).hexdigest()


@contextlib.contextmanager
def many_descriptors():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def speak_first(connection):
    connection.sendall(b"go")
    connection.shutdown(socket.SHUT_WR)
    return mocks.take_all(connection)


def break_off(connection):
    connection.recv(1)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def await_end(connection):
    connection.sendall(b"!")
    return mocks.take_all(connection)


def test_half_closes_resets_and_websockets_pass(site):
    handlers = [mocks.digest, speak_first, break_off, await_end, mocks.web, mocks.greet]
    servers = {port: site.stage.serve(port, handler) for port, handler in enumerate(handlers, 1)}
    site.stage.names.records = {"app.test": [PUBLIC]}
    expected = {
        "read(upload(connect('app.test', 1), 100))": digest_of(100),
        "(s := connect('app.test', 2), s.recv(9).decode(), len(s.recv(9)), s.send(b'late'), s.close())[1:3]": ["go", 0],
        "read(send(connect('app.test', 3), '?'))": "ECONNRESET", "reset(connect('app.test', 4))": None,
        "websocket(connect('app.test', 5), '/')": "ping", "without_blocking('app.test', 6)": [PUBLIC, 3, False],
    }
    unconfined(site, expected, prelude=STREAMS)
    confined(site, {**expected, "connect('app.test', 6).getpeername()[0]": "127.0.0.1", greet("app.test", 6): PUBLIC},
             *allowing("app.test"), prelude=STREAMS)
    assert (servers[2].finished(), servers[4].finished()) == ([b"late"] * 2, [ConnectionResetError] * 2)


def test_a_connect_that_does_not_block_learns_of_a_failure(site):
    result = site.run(client(f"without_blocking({PUBLIC!r}, 1)", prelude=STREAMS), *allowing(PUBLIC))
    assert result.json() == ["ECONNRESET"]


def test_bulk_arrives_intact_in_both_directions_at_once(site):
    site.stage.serve(7, mocks.echo)
    sizes = [(3 << 20) + number for number in range(6)]
    several = f"list(ThreadPoolExecutor(6).map(lambda size: round_trip(connect({PUBLIC!r}, 7), size), {sizes}))"
    confined(site, {several: [True] * 6}, *allowing(PUBLIC),
             prelude=f"{STREAMS}from concurrent.futures import ThreadPoolExecutor")


def await_exit(site):
    wait_for(lambda: living(site, "python3") == [site.stage.holder.pid], "the command to exit")


def send_and_exit(site, **keywords):
    """The server reads nothing until it is told to. Gives cordon, how much was sent, the server and its cue."""
    cue = threading.Event()
    site.cleanup.callback(cue.set)
    server = site.stage.serve(1, lambda connection: cue.wait(PATIENCE_S) and mocks.digest(connection))
    fill = f"""
stream, data, sent, selector = connect({PUBLIC!r}, 1), memoryview(noise({LARGE})), 0, selectors.EpollSelector()
selector.register(stream, selectors.EVENT_WRITE)
while sent < len(data) and selector.select(0.05):
    sent += stream.send(data[sent:], socket.MSG_DONTWAIT)
"""
    child = site.spawn(site.argv(client("sent", prelude=STREAMS + fill), *allowing(PUBLIC)), **keywords)
    sent = int(child.stdout.readline().strip(b"[]\n"))
    await_exit(site)
    return child, sent, server, cue


def test_what_was_sent_just_before_the_exit_arrives_even_after_an_ignored_signal(site):
    child, sent, server, cue = send_and_exit(site, under=["nohup"])
    child.send_signal(signal.SIGHUP)
    cue.set()
    finish(child).ok()
    assert server.finished() == [hashlib.sha256(random.Random(LARGE).randbytes(LARGE)[:sent]).hexdigest()]


def test_a_signal_ends_the_wait_for_a_server_that_does_not_read(site):
    child = send_and_exit(site)[0]
    # One that comes before cordon has seen the exit is for the command. All of them take less than the wait would.
    for _ in range(100):
        child.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.05)
    assert child.poll() == 0


def test_a_request_to_the_proxy_arrives_though_the_command_exits_during_the_lookup(site):
    server = site.stage.serve(80, mocks.take_until)
    site.stage.names.records = {"app.test": [PUBLIC]}
    site.stage.names.may_answer.clear()
    request = client("send(proxy(), 'GET http://app.test/ HTTP/1.1\\r\\n\\r\\n') and 0", "input()")
    child = site.spawn(site.argv(request, *allowing("app.test"), *with_proxy(site)), stdin=subprocess.PIPE)
    wait_for(lambda: site.stage.names.asked, "the lookup")
    child.stdin.write(b"\n")
    await_exit(site)
    site.stage.names.may_answer.set()
    finish(child).ok()
    assert wait_for(lambda: server.log, "the request")[0].startswith("GET / ")


def test_a_thousand_connections_at_once(site):
    listener = site.stage.listener(7)
    listener.settimeout(PATIENCE_S)
    site.stage.names.records = {"app.test": [PUBLIC]}
    prelude = """import resource
resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
address = look_up("app.test")[0]
streams = [send(connect(address, 7), f"{number:4}") for number in range(1000)]"""
    attempt = client("[int(read(stream)) for stream in streams]", prelude=prelude)
    child = site.spawn(site.argv(attempt, *allowing("app.test")), under=["prlimit", "--nofile=1024:4096"])
    with many_descriptors():
        for connection in [listener.accept()[0] for _ in range(1000)]:
            with connection:
                connection.sendall(mocks.take(connection, 4))
    assert finish(child).json() == [list(range(1000))] and site.stage.names.asked == ["app.test"]


def test_one_connection_too_many_fails_alone(site):
    site.stage.serve(7, mocks.echo)
    prelude = f"""streams = []
while isinstance(last := outcome("connect('{PUBLIC}', 7)"), socket.socket):
    streams.append(last)"""
    confined(site, {"len(streams), last": [50, "ENOBUFS"], "send(streams[0], 'here').recv(9).decode()": "here"},
             *allowing(PUBLIC), prelude=prelude, under=["prlimit", "--nofile=150"])
