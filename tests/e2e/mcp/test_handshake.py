"""Clients of each kind connect, and learn of the tools."""
import json

import pytest

pytestmark = pytest.mark.unprivileged

ESCALATION = {"sandbox_permissions", "justification"}
# The required arguments, then the optional ones.
TOOLS = {
    "bash": ({"command"}, {"timeout"} | ESCALATION),
    "read": ({"path"}, {"offset", "limit"}),
    "write": ({"path", "content"}, ESCALATION),
    "edit": ({"path", "oldText", "newText"}, ESCALATION),
    "sandbox_grant_write": ({"path", "justification"}, set()),
    "sandbox_request": ({"access", "path"}, {"justification"}),
}


def exchange(world, *messages):
    """The replies to messages that no official client would send."""
    lines = [message if isinstance(message, str) else json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    output = world.cordon("mcp", input="\n".join([*lines, ""]).encode()).ok()
    return [json.loads(line) for line in output.splitlines()]


def initialize(version):
    return {"id": 0, "method": "initialize",
            "params": {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}


def test_the_server_introduces_itself(world, client):
    assert client.greeting["serverInfo"] == {"name": "cordon", "version": world.cordon("--version").ok().split()[-1]}
    assert client.greeting["capabilities"] == {"tools": {}}
    assert "[sandbox:" in client.greeting["instructions"]
    assert client.driver.do("ping") == {}


def test_the_tools_are_listed_with_their_schemas(client):
    tools = client.driver.do("listTools")["tools"]
    schemas = {tool["name"]: tool["inputSchema"] for tool in tools}
    assert {name: (set(schema["required"]), set(schema["properties"]) - set(schema["required"]))
            for name, schema in schemas.items()} == TOOLS
    assert all(tool["description"] for tool in tools)
    assert all(field["type"] and field["description"]
               for schema in schemas.values() for field in schema["properties"].values())


@pytest.mark.parametrize("library", ["client"])
def test_a_client_that_probes_first_falls_back_to_the_handshake(connect):
    client = connect(versionNegotiation={"mode": "auto"})
    assert client.greeting["protocolVersion"] == "2025-11-25"
    assert client.bash("echo hello").ok() == "hello\n"


@pytest.mark.parametrize("library", ["client"])
@pytest.mark.parametrize("version", ["2025-06-18", "2025-03-26", "2024-11-05"])
def test_a_client_of_an_older_revision_gets_that_revision(connect, version):
    client = connect(supportedProtocolVersions=[version])
    assert client.greeting["protocolVersion"] == version
    assert client.bash("echo hello").ok() == "hello\n"


@pytest.mark.parametrize("version", ["2099-01-01", "", 7, None])
def test_an_unknown_revision_is_answered_with_the_newest(world, version):
    (reply,) = exchange(world, initialize(version))
    assert reply["result"]["protocolVersion"] == "2025-11-25"


def test_the_handshake_can_follow_a_probe_on_the_same_connection(world):
    probe, greeting = exchange(world, {"id": "probe", "method": "server/discover"}, initialize("2025-06-18"))
    assert (probe["id"], probe["error"]["code"]) == ("probe", -32601)
    assert (greeting["id"], greeting["result"]["protocolVersion"]) == (0, "2025-06-18")


def test_bad_requests_get_errors_and_notifications_nothing(world):
    replies = exchange(world, initialize("2025-11-25"), {"method": "notifications/initialized"},
                       {"method": "notifications/unheard-of"}, {"method": "notifications/cancelled", "params": {}},
                       "{not json", {"id": 1, "method": "resources/list"}, {"id": 2, "method": "tools/call"},
                       {"id": 3, "method": "agent/setMode", "params": {"agent": 1, "mode": "danger-full-access"}},
                       {"id": 4, "method": "ping"})
    assert [(reply["id"], reply.get("error", {}).get("code")) for reply in replies] == [
        (0, None), (None, -32700), (1, -32601), (2, -32602), (3, -32601), (4, None)]


def test_a_bad_configuration_stops_the_server_at_once(world):
    world.write(".cordon.json", '{"hidde": []}')
    assert ".cordon.json" in world.cordon("mcp").failed_with("bad-config")


def test_warnings_go_to_standard_error(world, connect):
    world.write(".cordon.json", json.dumps({"write": [str(world.outside)]}))
    client = connect()
    assert "cordon trust" in client.driver.take("stderr")["stderr"]
    assert client.bash("echo hello").ok() == "hello\n"
