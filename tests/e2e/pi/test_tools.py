"""Where the policy allows a call, the model gets what Pi's own tool would give it."""
import struct
import zlib

import pytest

from support import snapshot
from support.hosts import need_program

from .harness import ALL_TOOLS

pytestmark = pytest.mark.unprivileged


def png(width, *extra):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, 2, 8, 0, 0, 0, 0)), *extra,
              (b"IDAT", zlib.compress(bytes(2 * (width + 1)))), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks)


def furnish(world):
    world.repository()
    world.repository("nested")
    files = {
        ".gitignore": "ignored/\n*.log\n", "ignored/x.c": "needle\n", "run.log": "needle\n", "nested/kept.log": "",
        ".hidden": "needle\n", "src/deep/Util.C": "a.b\nNEEDLE\n", "src/{odd}[1].c": "", "-dash": "--flag\n",
        "with space.txt": "needle\n", "empty": "", "crlf": "\ufeffone\r\ntwo\r\nthree\r\n", "latin1": b"caf\xe9 x\n",
        "lines": "".join(f"line {number}\n" for number in range(3000)), "long": "needle" + "é" * 40_000,
        "large": "ü and some more text\n" * 300_000 + "the end\n", "small.png": png(2), "wide.png": png(3000),
        "moving.png": png(2, (b"acTL", bytes(8))), "cars": "BMW and others\n", "../in-home": "at home\n",
    }
    for path, content in files.items():
        world.write(path, content)
    world.mkdir("void")
    world.symlink("src-link", "src")


def edit(path, *pairs):
    return "edit", {"path": path, "edits": [{"oldText": old, "newText": new} for old, new in pairs]}


def calls_of(name, key, *variants):
    return [(name, variant if isinstance(variant, dict) else {key: variant}) for variant in variants]


def exact_calls(world):
    return [
        *calls_of("bash", "command", "true", "echo $GREETING $PWD; [[ -t 0 ]] || cat", "echo no >&2; exit 7",
                  "printf 'caf\\xe9 \\0 \\e[1m'", "echo ${PATH#*/ssh-1/*:} $PI_MODEL",
                  {"command": "no-such-program 2>/dev/null", "timeout": 30.5}),
        *calls_of("read", "path", "README", "empty", "crlf", "latin1", "lines", "long", "large", "~/in-home", "@README",
                  f"file://{world.ws}/with%20space.txt", "with\u00a0space.txt", "src-link/main.c", "small.png",
                  "wide.png", "moving.png", "cars", {"path": "lines", "offset": 2990, "limit": 3},
                  {"path": "large", "offset": 299_999}, {"path": "lines", "offset": 4000},
                  {"path": "crlf", "limit": -1}),
        *calls_of("ls", "path", {}, "src", "src-link", "void", "~", "README", {"limit": 3}),
        *calls_of("grep", "pattern", "nowhere", "caf", {"pattern": "--flag", "path": "@-dash"},
                  {"pattern": "needle", "path": "with\u00a0space.txt"},
                  {"pattern": "needle", "path": "src", "ignoreCase": True}, {"pattern": "a.b", "literal": True},
                  {"pattern": "home", "path": "~/in-home"}, {"pattern": "int", "path": f"file://{world.ws}/src"},
                  {"pattern": "int", "glob": "./src/*.c"}, {"pattern": "int", "path": "src-link"},
                  {"pattern": "two", "context": 1}, {"pattern": "line 29[0-9]$", "context": 2}, "("),
        ("write", {"path": "new/deep/file", "content": "é\0😀\r\n"}), ("write", {"path": "README", "content": ""}),
        ("write", {"path": "src-link/big", "content": "0123456789" * 300_000}),
        edit("crlf", ("one\ntwo", "1\n2\n2b"), ("three", "3")), edit("large", ("the end", "no end")),
        edit("lines", ("line 1", "x")), edit("lines", ("absent", "x")), edit("@lines", ("line 2999\n", "")),
    ]


def unordered_calls(world):
    return [
        *calls_of("find", "pattern", "*.c", "*.C", "**/*.c", "src/*.c", "./src/**", "**/src/*.c", "*.{log,png}",
                  "[a-d]*s", "util.?", "deep", ".hid*", "\\{odd\\}*", "nothing", f"{world.ws}/src/*",
                  {"pattern": "*", "path": "src"}, {"pattern": "*.c", "path": "~/project/src-link"}),
        *calls_of("grep", "pattern", "needle$", {"pattern": "needle$", "glob": "!*.txt", "ignoreCase": True}),
    ]


def transcript(pi, world):
    def result(name, arguments):
        earlier = len(pi.all(type="tool_execution_end"))
        text = pi.tool(name, **arguments)
        return text, pi.until(lambda: pi.all(type="tool_execution_end")[earlier:], "the call's end")[-1]

    seen = {}
    for call in unordered_calls(world):
        seen[str(call)] = sorted(result(*call)[0].splitlines())
    for call in exact_calls(world):
        text, end = result(*call)
        images = [part for part in end["result"]["content"] if part["type"] == "image"]
        seen[str(call)[:200]] = text, end["isError"], images, (end["result"].get("details") or {}).get("diff")
    return seen, {str(path): path.read_bytes() for path in world.ws.rglob("*")
                  if path.is_file() and ".git" not in path.parts}


def test_allowed_calls_give_what_pis_own_tools_give(world, setup):
    need_program("fdfind")
    furnish(world)
    setup.settings["shellCommandPrefix"] = "GREETING=hello"
    before = snapshot.take(world.ws)
    pi = setup.start(*ALL_TOOLS)
    results, files = transcript(pi, world)
    assert not pi.works("touch $O/made")
    pi.finish()

    snapshot.restore(before, world.ws)
    setup.settings["packages"] = []
    pi = setup.start(*ALL_TOOLS)
    wanted_results, wanted_files = transcript(pi, world)
    assert pi.works("touch $O/made")
    differences = [f"{call}\n  cordon: {results[call]!s:.500}\n  Pi:     {wanted!s:.500}"
                   for call, wanted in wanted_results.items() if results[call] != wanted]
    assert not differences, "\n".join(differences)
    assert [path for path in {*files, *wanted_files} if files.get(path) != wanted_files.get(path)] == []


def test_limits_and_failures_are_explained(world, setup):
    furnish(world)
    setup.settings["shellPath"] = "/bin/false"
    pi = setup.start(*ALL_TOOLS)
    assert pi.works('[ "$BASH_VERSION" ]')
    for name, arguments in [("read", {}), ("ls", {}), ("find", {"pattern": "*"}), ("grep", {"pattern": "x"}),
                            edit("absent", ("a", "b"))]:
        assert "No such file or directory" in pi.tool(name, **{**arguments, "path": "absent"}), name
    assert "is negative" in pi.bash("true", timeout=-1)
    assert "Long lines are cut short" in pi.tool("grep", pattern="needle", path="long")
    assert pi.tool("find", pattern="{void,src-link,src}") == "nested/src/\nsrc/"
    assert "Is a directory" in pi.tool("read", path="src")
    assert "no valid pattern" in pi.tool("find", pattern="{a")
    world.write("a" * 100)
    assert "No files" in pi.tool("find", pattern="*a" * 12 + "{*,*}" * 30 + "b")
    assert pi.tool("find", pattern="*a" * 12) == "a" * 100
    assert "2 results limit" in pi.tool("find", pattern="*", limit=2)
    assert pi.tool("grep", pattern="line", path="lines", limit=2, context=1).splitlines()[:4] == [
        "lines:1: line 0", "lines:2: line 1", "lines-3- line 2", ""]
    assert "more than 100 matches" in pi.tool("grep", pattern="text", path="large")
    assert "cut short" in pi.tool("grep", pattern="text", path="large", limit=100_000)
    assert "make it in parts" in pi.tool("write", path="huge", content="x" * (13 << 20))
    assert not (world.ws / "huge").exists()


def test_the_searches_use_pis_own_ripgrep_and_say_if_there_is_none(world, setup):
    for name, content in {"a.c": "needle\n", "b.c": "", ".gitignore": "b.c\n"}.items():
        world.write(name, content)
    pi = setup.start(*ALL_TOOLS, env={"PATH": world.toolbox.directory})
    assert "needs ripgrep" in pi.tool("grep", pattern="needle") and "needs ripgrep" in pi.tool("find", pattern="*")
    world.symlink(setup.agent_dir / "bin/rg", need_program("rg"))
    assert pi.tool("grep", pattern="needle") == "a.c:1: needle" and pi.tool("find", pattern="*.c") == "a.c"


def test_pis_settings_choose_the_tools(world, setup):
    pi = setup.start()
    tools = pi.listen().tools
    assert sorted(tools) == ["bash", "edit", "read", "sandbox_grant_write", "sandbox_request", "write"]
    assert [name for name, tool in tools.items() if "sandbox_permissions" in tool["parameters"]["properties"]] == [
        "bash", "edit", "write"]
    assert "[sandbox:" in str(pi.listen().messages[0]) and "not found" in pi.tool("grep", pattern="x")
    pi.finish()
    assert sorted(setup.start("--tools", "read,ls").listen().tools) == ["ls", "read"]
