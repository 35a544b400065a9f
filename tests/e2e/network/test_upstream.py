"""The user's own proxy, as a mock that logs."""
import base64

import pytest

from . import mocks
from .attempts import CLOSED, REFUSED, allowing, client, confined, denied, greet
from .stage import OTHER_PUBLIC, PRIVATE, PUBLIC, PUBLIC6

pytestmark = pytest.mark.unprivileged

PROXY = f"{PRIVATE}:3128"
LOGIN, BASIC = "me:s3cret%40x", "Basic " + base64.b64encode(b"me:s3cret@x").decode()


def first_lines(proxy):
    return sorted(entry.partition(" HTTP/")[0] for entry in proxy.finished())


@pytest.mark.parametrize("variable", ["https_proxy", "HTTPS_PROXY", "ALL_PROXY"])
def test_the_proxy_sees_only_allowed_hosts_and_its_password_stays_outside(site, variable):
    proxy = site.stage.serve(3128, mocks.http_proxy(), PRIVATE)
    env = {variable: f"http://{LOGIN}@{PROXY}/", "npm_config_proxy": f"http://{LOGIN}@{PROXY}"}
    result = confined(site, {
        "tunnel('app.test:443')": "tunnel", greet("app.test", 443): "tunnel", "socks('app.test', 443)": "tunnel",
        greet(PUBLIC6, 22): "tunnel", "tunnel('secret.test:443')": 403, greet("secret.test", 443): REFUSED,
        greet(PRIVATE, 3128): REFUSED,
    }, *allowing("app.test", PUBLIC6), env=env)
    assert first_lines(proxy) == [f"CONNECT [{PUBLIC6}]:22", *["CONNECT app.test:443"] * 3]
    assert {mocks.field(head, "Proxy-Authorization") for head in proxy.log} == {BASIC}
    assert set(denied(result)) == {("secret.test", 443), (PRIVATE, 3128)} and site.stage.names.asked == []

    telling_pid = ["sh", "-c", 'OUTER=$$ exec "$@"', "sh"]
    assert "s3cret" in site.host("cat /proc/$OUTER/environ; true", env=env, under=telling_pid)
    search = "env; cat /proc/$PPID/environ /proc/$OUTER/environ || true"
    assert "s3cret" not in site.run(search, *allowing("app.test"), env=env, under=telling_pid).ok()
    assert "s3cret" not in f"{result.events}{site.plan(*allowing('app.test'), env=env)}"


def test_a_socks_proxy_by_name_with_and_without_a_password(site):
    proxy = site.stage.serve(1080, mocks.socks_proxy, PRIVATE)
    site.stage.names.records = {"proxy.test": [PRIVATE]}
    options = allowing("app.test", PUBLIC, PUBLIC6)
    confined(site, {greet("app.test", 22): "socks", greet(PUBLIC, 80): "socks", f"tunnel('[{PUBLIC6}]:443')": "socks",
                    "socks('secret.test', 443)": 2}, *options, env={"all_proxy": f"socks5://{LOGIN}@proxy.test"})
    confined(site, {greet("app.test", 443): "socks"}, *options, env={"all_proxy": "socks5h://proxy.test:1080"})
    assert set(proxy.finished()) == {("me:s3cret@x", "app.test", 22), ("me:s3cret@x", PUBLIC, 80),
                                     ("me:s3cret@x", PUBLIC6, 443), (None, "app.test", 443)}
    assert set(site.stage.names.asked) == {"proxy.test"}


def test_no_proxy_and_the_loopback_go_directly(site):
    proxy = site.stage.serve(3128, mocks.http_proxy(), PRIVATE)
    site.stage.serve(443)
    site.stage.names.records = {**dict.fromkeys(["corp.test", "a.corp.test", "mycorp.test"], [PUBLIC]),
                                "inner.corp.test": [PRIVATE]}
    options = [*allowing("*.test", PUBLIC, OTHER_PUBLIC), "--allow-port", "443"]
    confined(site, {greet("corp.test", 443): PUBLIC, "tunnel('a.corp.test:443')": PUBLIC,
                    greet("mycorp.test", 443): "tunnel", greet("inner.corp.test", 443): REFUSED,
                    greet(OTHER_PUBLIC, 443): OTHER_PUBLIC, greet(PUBLIC, 443): "tunnel",
                    greet("127.0.0.1", 443): "127.0.0.1", "tunnel('localhost:443')": "127.0.0.1"},
             *options, env={"https_proxy": PROXY, "NO_PROXY": "other.test, .corp.test,198.51.100.0/24"})
    confined(site, {greet("mycorp.test", 443): PUBLIC}, *options, env={"https_proxy": PROXY, "no_proxy": "*"})
    assert first_lines(proxy) == [f"CONNECT {PUBLIC}:443", "CONNECT mycorp.test:443"]


def test_a_second_request_on_a_connection_never_reaches_the_proxy_as_a_request(site):
    proxy = site.stage.serve(3128, mocks.http_proxy(mocks.web), PRIVATE)
    second = "GET http://secret.test/ HTTP/1.1\r\n\r\n"
    plain = f"POST http://app.test/a HTTP/1.1\r\nContent-Length: 4\r\n\r\nbody{second}"
    direct = f"GET /b HTTP/1.1\r\nHost: secret.test\r\n\r\n{second}"
    chunked = "PUT http://app.test/c HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n"
    confined(site, {
        f"status({plain!r})": 200, f"read(send(connect('app.test', 80), {direct!r}))[-5:]": "hello",
        f"status({chunked!r})": 200, "websocket(proxy(), 'http://app.test/d')": "ping",
        "websocket(connect('app.test', 80), '/e')": "ping", f"status({second!r})": 403,
    }, *allowing("app.test"), env={"HTTP_PROXY": f"http://{LOGIN}@{PROXY}"})
    assert first_lines(proxy) == [*["CONNECT app.test:80"] * 3, "GET http://app.test/b", "POST http://app.test/a"]
    for entry in proxy.log:
        head, _, rest = entry.partition("\r\n\r\n")
        assert mocks.field(head, "Proxy-Authorization") == BASIC and BASIC not in rest and "secret.test" not in entry


def test_a_proxy_that_fails_is_not_gone_round(site):
    def demand_login(connection):
        mocks.take_until(connection)
        connection.sendall(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")

    server = site.stage.serve(443)
    site.stage.serve(3128, demand_login, PRIVATE)
    for where in [PROXY, f"{PRIVATE}:3129"]:
        attempts = client(greet(PUBLIC, 443), f"read(send(proxy(), 'CONNECT {PUBLIC}:443 HTTP/1.1\\r\\n\\r\\n'))")
        result = site.run(attempts, *allowing(PUBLIC), env={"https_proxy": f"http://{LOGIN}@{where}"})
        error, page = result.json()
        assert error == CLOSED and " 502 " in page and "through https_proxy" in page and "s3cret" not in page
    assert server.finished() == []


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(world):
    for url in ["https://{}@127.0.0.1:1", "socks4://{}@127.0.0.1:1", "http://{}@127.0.0.1:port"]:
        env = {"HTTPS_PROXY": url.format(LOGIN)}
        message = world.refuses_to_start("gateway-failed", *allowing("app.test"), env=env)
        assert "HTTPS_PROXY" in message and "s3cret" not in message
