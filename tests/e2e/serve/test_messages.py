"""Whatever a line holds, it gets the right error and the server goes on."""
import json
import random

import pytest

from support import serve

from .outcomes import ok

pytestmark = pytest.mark.unprivileged

MAX_MESSAGE = 16 << 20
LIST = b'{"jsonrpc":"2.0","id":"list","method":"tool/list"}'
NOT_JSON = {
    "words": b"hello",
    "cut short": LIST[:-1],
    "a header": b"Content-Length: 2",
    "not UTF-8": LIST.replace(b"list", b"\xff"),
    "a bare NUL": b"\0",
    "a NUL after it": LIST + b"\0x",
    "a huge number": LIST.replace(b'"list"', b"9" * 400),
    "deep lists": b"[" * 1000000,
    "deep objects": b'{"a":' * 100000 + b"1" + b"}" * 100000,
    "two on a line": LIST + LIST,
}
NOT_REQUESTS = [b"null", b"7", b'"text"', b"{}", b"[]", b"[" + LIST + b"]", b"[" * 2000 + b"]" * 2000,
                *(LIST.replace(b'"list"', wrong) for wrong in (b"null", b"true", b"{}", b"[1]"))]


def error_for(server, line):
    count = len(server.messages)
    server.send_raw(line + b"\n")
    server.request("tool/list")
    (reply,) = server.messages[count:-1]
    assert reply["jsonrpc"] == "2.0" and reply["error"]["message"]
    return reply["id"], reply["error"]["code"]


def test_a_line_that_is_not_json_is_a_parse_error(server):
    for name, line in NOT_JSON.items():
        assert error_for(server, line) == (None, -32700), name


def test_one_object_that_cannot_be_parsed_keeps_its_id(server):
    for member in (b'"method":"cancel"', b'"a":"\xff"', b'"a":"\\ud800"', b'"a":' + b"[" * 9999 + b"]" * 9999,
                   b'"a":{"id":"inner","b":"\\"},\\"id\\":7,","c":nothing}'):
        assert error_for(server, LIST[:-1] + b"," + member + b"}") == ("list", -32700), member[:80]
        assert error_for(server, b"{" + member + b"," + LIST[1:]) == ("list", -32700), member[:80]


def test_json_that_is_no_request_is_invalid(server):
    for line in NOT_REQUESTS:
        assert error_for(server, line) == (None, -32600), line[:80]


def test_an_invalid_request_keeps_its_id_if_it_has_one(server):
    for line in (LIST.replace(b"2.0", b"1.0"), b'{"id":"list","method":"tool/list"}', b'{"jsonrpc":"2.0","id":"list"}',
                 LIST.replace(b'"tool/list"', b"7"), LIST.replace(b"tool/list", b"tool/list\\u0000")):
        assert error_for(server, line) == ("list", -32600), line
    assert error_for(server, LIST[:-1] + b',"params":[1]}') == ("list", -32602)


def test_an_unknown_method_is_named_even_if_long_or_odd(server):
    for method in ("", "tools/list", "x" + "é" * 5000):
        error = server.start(method).error()
        assert error.code == -32601 and method[:20] in error.message


def test_a_message_may_have_16_mib_and_no_more(server, agent):
    running = agent.start("process/spawn", argv=["cat"])
    server.send_raw(LIST.ljust(MAX_MESSAGE) + b"\n")
    assert serve.Call(server, "list").result()["tools"]
    assert error_for(server, LIST.ljust(MAX_MESSAGE + 1)) == ("list", -32600)
    assert error_for(server, b'{"a":"' + b"x" * (2 * MAX_MESSAGE + 9) + b'",' + LIST[1:]) == ("list", -32600)
    assert error_for(server, b"x" * (MAX_MESSAGE + 1)) == (None, -32600)
    running.write("still here", end=True)
    assert (running.result()["exitCode"], running.output()) == (0, b"still here")


def test_ids_come_back_as_they_were_sent(server, agent):
    for id in (0, -5, 2 ** 53 + 1, 1.5, "", "1", 'quote " newline \n nul \0 é 😀'):
        server.send({"id": id, "method": "process/spawn", "params": {"agent": agent.id, "argv": ["echo", "hello"]}})
        call = serve.Call(server, id)
        assert (call.result()["exitCode"], call.output()) == (0, b"hello\n")


def test_lines_may_be_blank_split_joined_or_end_in_a_carriage_return(server):
    for byte in b"\n \t\r\n" + LIST + b"\r\n":
        server.send_raw(bytes([byte]))
    server.send_raw(LIST.replace(b'"list"', b'"a"') + b"\n" + LIST.replace(b'"list"', b'"b"') + b"\n")
    server.send_raw(LIST.replace(b'"list"', b'"unended"'))
    assert server.close() == 0
    assert [(reply["id"], "result" in reply) for reply in server.messages[1:]] == [
        ("list", True), ("a", True), ("b", True), ("unended", True)]


def test_notifications_and_stray_answers_get_no_reply(world, server, agent):
    count = len(server.messages)
    server.send({"method": "no/such"})
    server.send({"method": "agent/status", "params": {}})
    server.send({"method": "process/spawn", "params": {"agent": agent.id, "argv": ["touch", "made"]}})
    server.send({"id": 1, "result": {"choice": "allow"}})
    server.send({"id": None, "error": {"code": -32700, "message": "what?"}})
    server.send({"method": "agent/setRejectAll", "params": {"agent": agent.id, "rejectAll": True}})
    assert agent.status()["rejectAll"]
    assert [message for message in server.messages[count:-1] if "id" in message] == []
    assert ok(agent.bash("ls")) == "(no output)"


def test_the_id_of_a_running_call_cannot_start_another(world, server, agent):
    running = agent.start("process/spawn", argv=["cat"])
    server.send({"id": running.id, "method": "process/spawn", "params": {"agent": agent.id, "argv": ["touch", "made"]}})
    assert running.error().code == -32602
    del server.replies[running.id]
    running.write(end=True)
    assert running.result()["exitCode"] == 0 and not (world.ws / "made").exists()


def test_the_server_survives_damaged_requests(server, agent):
    chance = random.Random(0)
    requests = [("policy/check", {"access": "read", "path": "a/../b", "cwd": "."}), ("cancel", {"call": 99}),
                ("turn/start", {"instruction": "é", "earlier": [{"instruction": "a", "reply": "b"}]}),
                ("process/write", {"call": "x", "data": "YQ==", "end": True})]
    for _ in range(1500):
        method, params = chance.choice(requests)
        line = bytearray(json.dumps({"jsonrpc": "2.0", "id": "damaged", "method": method,
                                     "params": {"agent": agent.id, **params}}).encode())
        start = chance.randrange(len(line))
        line[start:start + chance.randrange(4)] = chance.choice([b"", b"null", b"[", b'"', b"\\", b"0", b"\xc3", b"{}"])
        server.send_raw(line + b"\n")
    assert ok(agent.bash("echo alive")) == "alive\n"
