"""The tools work, and are confined."""
import pytest

from runner.runners import use

pytestmark = pytest.mark.unprivileged


def test_bash_gives_output_and_status(world, client):
    assert client.bash("pwd").ok() == f"{world.ws}\n"
    assert client.bash("cat").ok() == "(no output)"
    assert client.bash("echo oops >&2; exit 3").failed() == "oops\nThe command exited with status 3."


def test_bash_is_ended_at_its_timeout(client):
    assert "timed out" in client.bash("sleep 600", timeout=0.05).failed()


def test_output_that_is_not_text_still_reaches_the_client(client):
    text = client.bash(r"printf 'a\377b\0c\342\200\250d\033é'").ok()
    assert text.startswith("a") and text.endswith("c\u2028d\x1bé")


def test_long_output_is_cut_to_its_end(client):
    notice, rest = client.bash("seq 100000").ok().split("\n", 1)
    assert "left out" in notice
    assert rest == "".join(f"{number}\n" for number in range(1, 100001))[-64 * 1024:]


def test_a_file_is_written_edited_and_read(world, client):
    client.call("write", path="new/notes", content="one\ntwo\nthree ✓\n").ok()
    client.call("edit", path="new/notes", oldText="two", newText="2").ok()
    assert client.call("read", path="new/notes").ok() == world.read("new/notes") == "one\n2\nthree ✓\n"
    assert client.call("read", path="new/notes", offset=2, limit=1).ok().startswith("2\n(There is more.")


def test_each_denied_tool_names_the_path_and_the_next_step(box, connect):
    target = box.outside / "file"
    box.host("touch $O/file")
    client = connect()
    for outcome in (client.bash("echo changed >$O/file"), client.call("write", path=str(target), content="changed"),
                    client.call("edit", path=str(target), oldText="original", newText="changed")):
        hint = outcome.failed().splitlines()[-1]
        assert hint.startswith("[sandbox:") and str(target) in hint and "sandbox_permissions" in hint
    assert target.read_text() == "original\n"


def test_a_secret_cannot_be_read(box, connect):
    key = box.write(box.home / ".ssh/id_test", "private words")
    assert box.host(["cat", key]) == "private words"
    client = connect()
    for outcome in (client.call("read", path="~/.ssh/id_test"), client.bash("cat ~/.ssh/id_test")):
        assert "private words" not in outcome.failed()
        hint = outcome.text.splitlines()[-1]
        assert hint.startswith("[sandbox:") and str(key) in hint and "sandbox_request" in hint


def test_the_servers_options_apply(world, connect):
    client = connect("--workspace", world.mkdir("inner"), "--write", world.outside, "--env", "GIVEN=yes")
    assert client.bash("pwd; echo $GIVEN >$O/file").ok() == f"{world.ws}/inner\n"
    assert world.read(world.outside / "file") == "yes\n"


def test_bad_arguments_come_back_as_results_that_name_the_argument(world, client):
    for tool, arguments, culprit in [
        ("bash", {}, "command"),
        ("bash", {"command": ["touch", "made"]}, "command"),
        ("bash", {"command": "touch made\0"}, "command"),
        ("bash", {"command": "touch made", "timeout": -1}, "timeout"),
        ("bash", {"command": "touch made", "sandbox_permissions": True}, "sandbox_permissions"),
        ("read", {"path": ""}, "path"),
        ("read", {"path": "made", "offset": 1.5}, "offset"),
        ("write", {"path": "made"}, "content"),
        ("edit", {"path": "made", "oldText": "a"}, "newText"),
        ("sandbox_grant_write", {"path": "made"}, "justification"),
        ("sandbox_request", {"path": "made", "access": "execute"}, "access"),
    ]:
        assert culprit in client.call(tool, **arguments).failed()
    assert list(world.ws.iterdir()) == []


def test_placeholders_in_optional_arguments_mean_nothing(client):
    for placeholder in (None, "null", ""):
        optional = dict.fromkeys(["timeout", "sandbox_permissions", "justification"], placeholder)
        assert client.bash("echo hello", **optional).ok() == "hello\n"


def test_unknown_tools_and_the_harnesses_own_are_protocol_errors(client):
    for tool in ("powershell", "process/spawn", "file/read"):
        call = client.begin(tool, argv=["true"], path="file")
        assert client.driver.take("id", call)["error"]["code"] == -32602


def test_the_tools_work_through_a_custom_runner(world, connect):
    use(world)
    client = connect()
    client.call("write", path="notes", content="one\n").ok()
    assert client.bash("cat notes").ok() == "one\n"
    assert "Read-only file system" in client.bash("echo changed >$O/file").failed()
