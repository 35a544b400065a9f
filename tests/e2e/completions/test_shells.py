"""Tab in the real shells. `cordon` there is the real program, and a line's first word is then changed to `show`."""
import json
import re

import pytest

from support import hosts
from support.terminal import Terminal
from support.world import PYTHON

pytestmark = pytest.mark.one_user

SHELLS = {
    "bash": (["--norc", "+o", "history", "-i"], "source <(cordon completions bash)"),
    "zsh": (["-f", "-i"], "bindkey -e; autoload compinit; compinit -uD; source <(cordon completions zsh)"),
    "zsh from fpath": (["-f", "-i"], "bindkey -e; cordon completions zsh > $O/_cordon; fpath+=($O); "
                                     "autoload compinit; compinit -uD"),
    "fish": (["--no-config", "--private", "-i"], "cordon completions fish | source"),
}
HOSTILE = "odd $(touch ran) `touch ran`;'\"*.txt"
CASES = {
    "doc": ["doctor"],
    "run --no-sup": ["run", "--no-supervisor"],
    "run --mode rea": ["run", "--mode", "read-only"],
    "run --mode=rea": ["run", "--mode=read-only"],
    "run --mode=read-only --net of": ["run", "--mode=read-only", "--net", "off"],
    "run --limit mem\t1G --stri": ["run", "--limit", "memory=1G", "--strict"],
    "run --allow-device gp": ["run", "--allow-device", "gpu"],
    "run --hide od": ["run", "--hide", HOSTILE],
    "run --hide=od": ["run", "--hide=" + HOSTILE],
    "run -w sub": ["run", "-w", "subdirectory"],
    "run --timeout od": ["run", "--timeout", "od"],
    "run -- sha512s": ["run", "--", "sha512sum"],
    "run -- cat od": ["run", "--", "cat", HOSTILE],
    "check --strict wr\tod": ["check", "--strict", "write", HOSTILE],
    "checkout ap\tfi": ["checkout", "apply", "fix-it"],
    "session sto\tde": ["session", "stop", "dev"],
}
CTRL_A = "\x01"


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes_words_and_keeps_file_names_as_text(world, name):
    options, load = SHELLS[name]
    world.write(HOSTILE)
    world.write("subject")
    world.mkdir("subdirectory")
    world.mkdir(world.home / ".local/share/fish/generated_completions")  # Or fish reads every manual page.
    world.cordon("checkout", "new", "fix-it", "--kind", "copy").ok()
    world.cordon("session", "start", "dev").ok()
    show = f"#!{PYTHON} -IS\nimport json, sys\nprint('<<' + json.dumps(sys.argv[2:]) + '>>')\n"
    tools = world.write(world.root / "bin/show", show, 0o755).parent
    env = {"PATH": f"{tools}:{world.program.parent}:{world.env['PATH']}", "TERM": "vt100"}
    terminal = Terminal(world, [hosts.need_program(name.split()[0]), *options], env=env)

    terminal.type(f"{load}; show\n")
    terminal.expect(r"<<\[\]>>")
    found = {}
    for line in CASES:
        terminal.type(f"cordon {line}\t{CTRL_A}show \n")
        found[line] = [word.rstrip("/") for word in json.loads(terminal.expect(r"<<(\[.*\])>>")[1])]
    assert found == CASES
    assert not (world.ws / "ran").exists()


def offered(world, *words):
    return [line.split("\t")[0] for line in world.cordon("completions", "query", "--", *words).ok().splitlines()[1:]]


def test_every_subcommand_and_option_of_the_help_is_offered(world):
    commands = re.search(r"Commands:\n(.*?)\n\n", world.cordon("--help").ok(), re.DOTALL)[1]
    assert offered(world, "") == [line.split()[0] for line in commands.splitlines()]
    for command in offered(world, ""):
        assert offered(world, command, "-") == re.findall(r"^  (-[\w-]+)", world.cordon(command, "--help").ok(), re.M)


@pytest.mark.parametrize("command, option", [("plan", "--mode"), ("plan", "--backend"), ("plan", "--net"),
                                             ("plan", "--caches"), ("try", "--kind"), ("plan", "--limit")])
def test_the_values_offered_are_those_that_the_parser_asks_for(world, command, option):
    wanted = world.cordon(command, option, "?").failed_with("usage").partition("; give ")[2]
    wanted = wanted.removeprefix("one of ").removesuffix(", with a value")
    assert [value.rstrip("=") for value in offered(world, command, option, "")] == re.split(", | or | and ", wanted)


@pytest.mark.parametrize("words, expected", [
    ("check ", "read write connect"), ("completions ", "bash zsh fish"), ("caches --global ", "list clean"),
    ("setup ", "pi claude mcp"), ("setup mcp ", "claude codex pi"), ("setup pi ", ""), ("log ", ""),
    ("checkout new ", ""), ("-c true --no-p", "--no-proc"), ("run make --no-p", ""), ("run -- --no-p", ""),
    ("nonsense ", ""), ("check a b c d e f ", ""),
])
def test_what_is_offered_depends_on_the_place(world, words, expected):
    assert offered(world, *words.split(" ")) == expected.split()


@pytest.mark.parametrize("words", ["", "tcsh", "bash zsh", "query"])
def test_anything_but_one_shell_is_a_mistake(world, words):
    assert "bash|zsh|fish" in world.cordon("completions", *words.split()).failed_with("usage")
