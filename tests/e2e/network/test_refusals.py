"""How a refusal is reported and lifted, and that there is no other way out."""
import os
import socket
import subprocess

import pytest

from support.result import parse_report
from support.terminal import Terminal
from support.waiting import wait_for
from support.world import finish, shell

from . import mocks
from .attempts import REFUSED, allowing, check, client, confined, denied, greet, unconfined
from .stage import OTHER_PUBLIC, PRIVATE, PUBLIC, PUBLIC6, Stage

pytestmark = pytest.mark.unprivileged

OTHER_WAYS = """
def new(address, kind=socket.SOCK_STREAM, protocol=0):
    return socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, kind, protocol)
def datagram(address):
    return new(address, socket.SOCK_DGRAM).sendto(b"out", (address, 443)) > 0
def connected_datagram(address):
    sender = new(address, socket.SOCK_DGRAM)
    sender.connect((address, 443))
    return sender.send(b"out") > 0
def fast_open(address):
    stream = new(address)
    stream.sendto(b"", socket.MSG_FASTOPEN, (address, 443))
    return bool(read(stream))
def fast_open_option(address):
    stream = new(address)
    TCP_FASTOPEN_CONNECT = 30
    stream.setsockopt(socket.IPPROTO_TCP, TCP_FASTOPEN_CONNECT, 1)
    stream.connect((address, 443))
    return bool(read(stream))
def multipath(address):
    stream = new(address, protocol=socket.IPPROTO_MPTCP)
    stream.connect((address, 443))
    return bool(read(stream))
def raw(address):
    return new(address, socket.SOCK_RAW, socket.IPPROTO_UDP).sendto(
        struct.pack("!4H", 1, 443, 11, 0) + b"out", (address, 0)) > 0
"""


class Judge:
    """A program for --ask-command, which logs each question as $question and then runs `verdict`."""

    def __init__(self, world, verdict):
        self.log = world.write(world.root / "questions")
        script = f'#!/bin/sh\nread -r question; echo "$question" >>{self.log}\n{verdict}\n'
        self.options = ["--ask-command", world.write(world.root / "judge", script, 0o755)]

    def grants(self):
        return [question["grant"] for question in parse_report(self.log.read_bytes())]


def judge_for(world, grant):
    return Judge(world, f"""echo "$question" | grep -qF '"grant":"{grant}"'""")


def datagrams_at(receiver):
    count = 0
    try:
        while receiver.recv(64, socket.MSG_DONTWAIT):
            count += 1
    except BlockingIOError:
        return count


def test_no_datagram_and_no_other_kind_of_tcp_gets_round_the_rule(site):
    server, receiver = site.stage.serve(443), site.stage.bound("::", 443, socket.SOCK_DGRAM)
    udp = [f"{way}({address!r})" for way in ("datagram", "connected_datagram") for address in (PUBLIC, PUBLIC6)]
    ways = ["fast_open", "fast_open_option", *(["multipath"] if os.path.exists("/proc/sys/net/mptcp") else [])]
    tcp = [f"{way}({address!r})" for way in ways for address in (OTHER_PUBLIC, "127.0.0.1")]
    unconfined(site, dict.fromkeys(udp + tcp, True), prelude=OTHER_WAYS)
    assert (datagrams_at(receiver), len(server.finished())) == (len(udp), len(tcp))

    result = site.run(client(*udp, *tcp, prelude=OTHER_WAYS), *allowing(PUBLIC, PUBLIC6))
    assert True not in result.json(), str(result)
    assert (datagrams_at(receiver), len(server.finished())) == (0, len(tcp))
    assert result.denials[0]["detail"] == "UDP reaches no host" and "grant" not in result.denials[0]
    confined(site, {f"fast_open_option({PUBLIC!r})": True}, *allowing(PUBLIC), prelude=OTHER_WAYS)


def test_no_raw_socket_gets_out_even_for_the_hosts_root(box):
    receiver = Stage(box, as_root=True).bound("::", 443, socket.SOCK_DGRAM)
    unconfined(box, {f"raw({PUBLIC!r})": True}, prelude=OTHER_WAYS)
    assert datagrams_at(receiver) == 1
    assert box.run(client(f"raw({PUBLIC!r})", prelude=OTHER_WAYS), *allowing(PUBLIC)).json() != [True]
    assert datagrams_at(receiver) == 0


def test_a_refusal_is_an_event_and_a_line_with_its_remedy(site):
    site.stage.names.records = {"inner.test": [PRIVATE]}
    at_once = "(stream := socket.socket(), stream.setblocking(False), stream.connect(('secret.test', 22)))"
    attempts = client(greet("secret.test", 443), greet(PUBLIC6, 443), at_once, greet("inner.test", 443))
    result = site.run(f"{shell(attempts)}; false", *allowing("inner.test"), quiet=False)
    assert result.json() == [REFUSED] * 4
    assert result.denials[0] == {"event": "denied", "op": "connect", "call": "connect", "host": "secret.test",
                                 "port": 443, "program": "python3", "rule": "host not allowed",
                                 "grant": "secret.test:443"}
    assert denied(result) == [("secret.test", 443), (PUBLIC6, 443), ("secret.test", 22), ("inner.test", 443)]
    for words in ["connect secret.test:443", "--allow-host secret.test:443", f"[{PUBLIC6}]:443",
                  f"it resolves to {PRIVATE}, which is private", f"--allow-host {PRIVATE}:443"]:
        assert words in result.err


def test_a_judge_allows_one_host_and_port_and_is_asked_once(site):
    site.stage.serve(443)
    site.stage.serve(444)
    site.stage.names.records = {"app.test": [PUBLIC], "secret.test": [PUBLIC]}
    judge = judge_for(site, "app.test:443")
    result = confined(site, {greet("app.test", 443): PUBLIC, greet("APP.test", 443): PUBLIC,
                             greet("app.test", 444): REFUSED, greet("secret.test", 443): REFUSED,
                             greet("SECRET.test", 443): REFUSED}, *judge.options)
    assert judge.grants() == ["app.test:443", "app.test:444", "secret.test:443"]
    assert len(result.all("granted")) == 1 and site.stage.names.asked == ["app.test"]


def test_a_private_address_is_a_second_question(site):
    site.stage.serve(443)
    site.stage.names.records = {"inner.test": [PRIVATE]}
    judge = judge_for(site, "inner.test:443")
    confined(site, {greet("inner.test", 443): REFUSED}, *judge.options)
    assert judge.grants() == ["inner.test:443", f"{PRIVATE}:443"]
    confined(site, {greet("inner.test", 443): PRIVATE, greet("127.0.0.1", 443): "127.0.0.1"},
             *Judge(site, "exit 0").options)


@pytest.mark.parametrize("attempt", [greet("new.test", 443), "tunnel('new.test:443')", "socks('new.test', 443)"],
                         ids=["direct", "http", "socks"])
def test_the_connection_waits_for_the_verdict_while_others_go_on(site, attempt):
    server, echo = site.stage.serve(443), site.stage.serve(7, mocks.echo)
    site.stage.names.records = {"new.test": [PUBLIC]}
    os.mkfifo(fifo := site.root / "verdict")
    judge = Judge(site, f"read -r status <{site.own(fifo)}; exit $status")
    prelude = f"""import threading
open_already = connect({PUBLIC!r}, 7)
threading.Thread(target=lambda: print(send(open_already, input()).recv(64).decode(), flush=True)).start()"""
    child = site.spawn(site.argv(client(attempt, prelude=prelude), *judge.options, *allowing(PUBLIC)),
                       stdin=subprocess.PIPE, env={"https_proxy": "127.0.0.1:1", "no_proxy": "*"})
    wait_for(judge.grants, "the question")
    child.stdin.write(b"meanwhile\n")
    assert child.stdout.readline() == b"meanwhile\n"
    assert (server.contacts, echo.contacts, site.stage.names.asked) == (0, 1, [])
    fifo.write_text("0\n")
    check(finish(child), {attempt: PUBLIC})


def test_the_user_is_asked_on_the_terminal(site):
    site.stage.serve(443)
    site.stage.names.records = {"app.test": [PUBLIC], "secret.test": [PUBLIC]}
    terminal = Terminal(site, site.argv(client(greet("app.test", 443), greet("secret.test", 443)), "--ask"))
    for host, answer in [("app.test", "y\n"), ("secret.test", "n\n")]:
        terminal.expect(rf"Allow it to .*{host}:443.*\] ")
        terminal.type(answer)
    assert terminal.wait() == 0 and f'["{PUBLIC}", "{REFUSED}"]' in terminal.transcript
