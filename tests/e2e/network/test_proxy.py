"""cordon's own proxy, for HTTP and SOCKS 5."""
import subprocess

import pytest

from support.world import finish

from . import mocks
from .attempts import allowing, check, client, confined, denied, greet, unconfined, with_proxy
from .stage import PRIVATE, PUBLIC, PUBLIC6

pytestmark = pytest.mark.unprivileged

NOT_ALLOWED, CONNECTION_REFUSED, NO_SUCH_COMMAND, BAD_ADDRESS = 2, 5, 7, 8


def status(request):
    return f"status({request!r})"


def test_tunnels_go_only_to_allowed_hosts(site):
    server = site.stage.serve(443)
    site.stage.names.records = {"app.test": [PUBLIC], "secret.test": [PUBLIC], "inner.test": [PRIVATE]}
    bad = ["secret.test", "inner.test", PUBLIC, "127.0.0.1", "localhost"]
    unconfined(site, {f"bool({greet(host, 443)})": True for host in bad})
    site.stage.names.asked.clear()
    result = confined(site, {
        "tunnel('app.test:443')": PUBLIC, f"tunnel('[{PUBLIC6}]:443')": PUBLIC6, "tunnel('app.test:444')": 502,
        "socks('APP.test.', 443)": PUBLIC, f"socks({PUBLIC6!r}, 443)": PUBLIC6,
        "socks('app.test', 444)": CONNECTION_REFUSED,
        **{f"tunnel('{host}:443')": 403 for host in bad}, **{f"socks({host!r}, 443)": NOT_ALLOWED for host in bad},
    }, *allowing("app.test", "inner.test", PUBLIC6), *with_proxy(site))
    assert len(server.finished()) == len(bad) + 4 and "secret.test" not in site.stage.names.asked
    assert {host for host, _ in denied(result)} == set(bad) - {"localhost"}
    assert "transparent-network" in result.lost


def test_a_plain_request_is_passed_on_alone_and_for_the_host_that_was_judged(site):
    server = site.stage.serve(80, mocks.web)
    site.stage.names.records = {"app.test": [PUBLIC]}
    second = "GET http://secret.test/ HTTP/1.1\r\n\r\n"
    confined(site, {
        status("POST http://app.test/a?b HTTP/1.1\r\nHost: secret.test\r\nProxy-Authorization: x\r\n"
               f"Content-Length: 4\r\n\r\nbody{second}"): 200,
        status("PUT http://app.test HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n"): 200,
        "websocket(proxy(), 'http://app.test/chat')": "ping",
        f"read(send(proxy(), {second!r})).splitlines()[-1]": "cordon: the sandbox does not allow secret.test:80",
    }, *allowing("app.test"), *with_proxy(site))
    chat, post, put = sorted(server.finished())
    assert post == "POST /a?b HTTP/1.1\r\nHost: app.test\r\nContent-Length: 4\r\nConnection: close\r\n\r\nbody"
    assert put.startswith("PUT / HTTP/1.1\r\n") and put.endswith("\r\n\r\n2\r\nab\r\n0\r\n\r\n")
    assert chat.startswith("GET /chat ")


def test_bad_requests_are_answered_and_disturb_no_other(site):
    echo, server = site.stage.serve(7, mocks.echo), site.stage.serve(80)
    site.stage.names.records = {"app.test": [PUBLIC]}
    get = "GET http://app.test/ HTTP/1.1\r\n"
    malformed = ["GET\r\n\r\n", "GET / HTTP/1.1\r\n\r\n", "GET http://app.test/ HTTP/2\r\n\r\n", "\x16\x03\x01\x02",
                 "GET http://app.test/ HTTP/1.1\n\n", "GET http://app.test@secret.test/ HTTP/1.1\r\n\r\n",
                 "GET https://app.test/ HTTP/1.1\r\n\r\n", "CONNECT app.test HTTP/1.1\r\n\r\n",
                 "CONNECT app.test:0 HTTP/1.1\r\n\r\n", "CONNECT app.test:65616 HTTP/1.1\r\n\r\n",
                 "CONNECT secret.test\0.app.test:80 HTTP/1.1\r\n\r\n", "CONNECT 0x7f.1:80 HTTP/1.1\r\n\r\n",
                 f"CONNECT {'a.' * 200}app.test:80 HTTP/1.1\r\n\r\n", "TRACE http://app.test/ HTTP/1.1\r\n\r\n",
                 f"{get}no colon\r\n\r\n", f"{get}Content-Length: -1\r\n\r\n",
                 f"{get}Content-Length: 1\r\nContent-Length: 2\r\n\r\n",
                 f"{get}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n"]
    prelude = ("good = open_tunnel('app.test:7')[1]\n"
               "slow = [send(proxy(), start) for start in ['', 'GET http://app', '\\5', '\\5\\1\\0\\5\\1'] * 10]")
    confined(site, {
        **{status(request): 400 for request in malformed},
        f"status({get!r} + 'X: ' + 'x' * 70000)": 431, f"status({get!r} + 'X: x\\r\\n' * 500000)": 431,
        "socks('app.test', 80, command=2)": NO_SUCH_COMMAND, "socks('app.test', 80, command=3)": NO_SUCH_COMMAND,
        "socks('', 80)": BAD_ADDRESS, "socks('a b.app.test', 80)": BAD_ADDRESS, "socks('app.test', 0)": BAD_ADDRESS,
        "read(send(proxy(), '\\5\\1\\2'))": "\5\xff", "[stream.close() for stream in slow[:4]] and 0": 0,
        "send(good, 'still here').recv(64).decode()": "still here", "tunnel('app.test:80')": PUBLIC,
    }, *allowing("app.test", "*.app.test"), *with_proxy(site), prelude=prelude)
    assert (echo.contacts, server.finished()) == (1, [PUBLIC])


@pytest.mark.backends("landlock")
def test_a_request_that_never_ends_is_dropped_and_an_idle_tunnel_is_not(site):
    site.stage.serve(7, mocks.echo)
    prelude = (f"idle = open_tunnel('{PUBLIC}:7')[1]\n"
               "silent, greeting, request = (send(proxy(), start) for start in ['', '\\5\\2\\0', 'GET http://app'])")
    confined(site, {"read(silent)": "", "read(greeting)": "", "read(request).split()[1]": "408",
                    "send(idle, 'still here').recv(64).decode()": "still here"}, *allowing(PUBLIC), prelude=prelude)


@pytest.mark.backends("landlock")
def test_nobody_outside_can_borrow_the_proxy(site):
    server = site.stage.serve(443)
    attempt = f"input() or tunnel('{PUBLIC}:443')"
    command = client(attempt, prelude="print(proxy().getpeername()[1], flush=True)")
    child = site.spawn(site.argv(command, *allowing(PUBLIC)), stdin=subprocess.PIPE)
    stranger = site.stage.connect("127.0.0.1", int(child.stdout.readline()))
    stranger.sendall(f"CONNECT {PUBLIC}:443 HTTP/1.1\r\n\r\n".encode())
    check(finish(child, b"\n"), {attempt: PUBLIC})
    with pytest.raises(ConnectionResetError):
        stranger.recv(64)
    assert server.finished() == [PUBLIC]
