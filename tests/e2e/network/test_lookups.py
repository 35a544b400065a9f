"""cordon answers the sandbox's lookups, and asks the host's name server only about allowed names."""
import pytest

from .attempts import REFUSED, allowing, client, confined, denied, greet, only, unconfined
from .stage import NAME_SERVER, OTHER_PUBLIC, PUBLIC, PUBLIC6

pytestmark = pytest.mark.unprivileged

QUERY = """
def query(server, kind, record=1):
    stream = socket.socket(type=kind)
    stream.connect((server, 53))
    message = struct.pack("!6H", 1, 0x100, 1, 0, 0, 0) + b"\\6secret\\4test\\0" + struct.pack("!2H", record, 1)
    stream.send(struct.pack("!H", len(message)) * (kind == socket.SOCK_STREAM) + message)
    answer = stream.recv(512)
    return "none" if answer.endswith(message[12:]) else socket.inet_ntoa(answer[-4:])[:7]
"""


def test_an_unlisted_name_never_reaches_the_name_server(site):
    names = site.stage.names
    site.stage.serve(443)
    names.records = {"app.test": [PUBLIC], "secret.test": [PUBLIC], "other.test": [PUBLIC]}
    stream, datagram = (f"query({NAME_SERVER!r}, socket.{kind})" for kind in ("SOCK_STREAM", "SOCK_DGRAM"))
    unconfined(site, {greet("secret.test", 443): PUBLIC, stream: "203.0.1", datagram: "203.0.1"}, prelude=QUERY)
    names.asked.clear()
    result = confined(site, {
        "look_up('secret.test')[0][:7]": "198.19.", "look_up('unused.test')[0][:7]": "198.19.",
        greet("secret.test", 443): REFUSED, greet("other.test", 443): REFUSED, greet("app.test", 443): PUBLIC,
        stream: "198.19.", f"query({NAME_SERVER!r}, socket.SOCK_STREAM, record=16)": "none",
        datagram: "198.19." if site.backend == "namespaces" else REFUSED,
    }, *allowing("app.test", "unused.test", "other.test:22", "203.0.113.0/24"), prelude=QUERY)
    assert names.asked == ["app.test"]
    if site.backend == "landlock":
        assert result.denials[-1]["detail"] == "it skipped the proxy"


@pytest.mark.backends("namespaces")
def test_with_the_network_off_a_denial_names_the_host(site):
    site.stage.serve(443)
    site.stage.names.records = {"app.test": [PUBLIC]}
    unconfined(site, {greet("app.test", 443): PUBLIC})
    site.stage.names.asked.clear()
    result = confined(site, {greet("app.test", 443): REFUSED})
    assert (denied(result), result.denials[0]["rule"]) == ([("app.test", 443)], "network off")
    assert site.stage.names.asked == []


def test_search_domains_with_five_dots(site):
    site.stage.serve(443)
    site.stage.write("resolv.conf",
                     f"nameserver {NAME_SERVER}\nsearch ns.svc.test svc.test corp.test\noptions ndots:5\n")
    good = {"app.example": "app.example", "db": "db.ns.svc.test", "db.ns": "db.ns.svc.test",
            "db.ns.svc.test": "db.ns.svc.test", "queue": "queue.ns.svc.test", "web.other": "web.other.svc.test"}
    bad = {"secret.example": "secret.example", "vault": "vault.ns.svc.test"}
    site.stage.names.records = dict.fromkeys([*good.values(), *bad.values(), "wiki.corp.test"], [PUBLIC])
    unconfined(site, {greet(name, 443): PUBLIC for name in good | bad})
    site.stage.names.asked.clear()
    result = confined(site, {greet(name, 443): PUBLIC if name in good else REFUSED for name in good | bad},
                      *allowing("app.example", "db.ns.svc.test", "queue", "*.other.svc.test"))
    assert denied(result) == [(name, 443) for name in bad.values()]
    confined(site, {greet("wiki", 443): PUBLIC, greet("secret.example", 443): REFUSED}, *allowing("*.corp.test"))
    assert not [name for name in site.stage.names.asked if name.startswith(("secret", "vault"))]


@pytest.mark.parametrize("server", ["127.0.0.53", "::1", PUBLIC6])
def test_the_name_server_may_be_anywhere(site, server):
    site.stage.serve(443)
    site.stage.names.listen(server)
    site.stage.write("resolv.conf", f"nameserver {server}\n")
    site.stage.names.records = {"app.test": [PUBLIC]}
    result = confined(site, {greet("app.test", 443): PUBLIC, greet("secret.test", 443): REFUSED}, *allowing("app.test"))
    assert (denied(result), site.stage.names.asked) == ([("secret.test", 443)], ["app.test"])


def test_the_hosts_file_counts(site):
    site.stage.serve(443)
    site.stage.write("hosts", f"{PUBLIC} filed.test alias # {OTHER_PUBLIC}\n{OTHER_PUBLIC} other.test\n")
    only(site, {greet("filed.test", 443): PUBLIC}, {greet("other.test", 443): OTHER_PUBLIC}, *allowing("filed.test"))
    assert site.stage.names.asked == []


def test_other_ways_to_look_up_and_connect(site):
    site.stage.serve(443)
    site.stage.names.records = {"app.test": [PUBLIC]}
    prelude = """
def configured(name):
    return read(connect(*socket.getaddrinfo(name, 443, flags=socket.AI_ADDRCONFIG)[0][4]))
def second_try(name):
    stream = socket.socket()
    return errno.errorcode[stream.connect_ex((name, 444))], stream.connect((name, 443)) or read(stream)"""
    expected = {"configured('app.test')": PUBLIC, "second_try('app.test')": ["ECONNREFUSED", PUBLIC],
                "greet('::ffff:' + look_up('app.test')[0], 443)": PUBLIC, "look_up('app.invalid')": "no such name",
                "read(socket.create_connection(('app.test', 443), 40, ('0.0.0.0', 0)))": PUBLIC}
    unconfined(site, expected, prelude=prelude)
    confined(site, {**expected, "look_up('app.localhost')": ["127.0.0.1"]}, *allowing("app.test"), prelude=prelude)


def test_many_unlisted_names_leave_room_for_the_allowed(site):
    site.stage.serve(443)
    site.stage.names.records = {"app.test": [PUBLIC]}
    flood = "[outcome(f'look_up(\"{3 * (55 * chr(120) + chr(46))}n{n}.test\")') for n in range(450)][-1]"
    assert site.run(client(flood, greet("app.test", 443)), *allowing("app.test")).json() == ["no such name", PUBLIC]
    assert site.stage.names.asked == ["app.test"]
