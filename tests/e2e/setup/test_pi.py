"""cordon setup pi, with the real Pi."""
import json
import shutil

import pytest

from support import agents
from support.terminal import Terminal
from support.toolbox import CHECKOUT

from .common import Lines, changes_nothing, contents, load, move_program, refused, set_up

pytestmark = pytest.mark.one_user

SOURCE = CHECKOUT / "integrations/pi"
OTHER_SANDBOX = """
import { createBashToolDefinition } from "@earendil-works/pi-coding-agent";
export default function (pi) {
    pi.registerTool(createBashToolDefinition("."));
    pi.registerCommand("other-sandbox", { handler: async () => {} });
}
"""


@pytest.fixture
def agent(world):
    return world.home / ".pi/agent"


def write_settings(world, agent, **settings):
    return world.write(agent / "settings.json", json.dumps({"theme": "dark", **settings}, indent=2))


def package(world, path, name):
    world.write(path / "package.json", json.dumps({"name": name}))
    world.write(path / "index.ts", OTHER_SANDBOX)
    return path


def checkout(world, path):
    """What `pi install` needs of cordon's repository."""
    shutil.copytree(SOURCE, path / "integrations/pi", ignore=shutil.ignore_patterns("node_modules"))
    shutil.copy(CHECKOUT / "package.json", path)
    return path


def commands_in_pi(world, env=None):
    """Starts Pi, and gives the file that each command comes from, or None if Pi does not start."""
    pi = Lines(world, [*agents.pi(world.toolbox), "--mode", "rpc", "--no-session"],
               env={"PI_OFFLINE": "1", **(env or {})})
    answer = pi.request(type="get_commands")
    pi.child.stdin.close()
    pi.child.wait()
    return answer and {command["name"]: command["sourceInfo"]["path"] for command in answer["data"]["commands"]}


@pytest.mark.parametrize("directory", ["home/.pi/agent", "pi's \"own\" -dir"])
def test_the_folder_holds_the_extension_and_the_programs_path(world, directory):
    program = move_program(world, "it's -here")
    folder = world.root / directory / "extensions/cordon"
    env = {} if directory.startswith("home") else {"PI_CODING_AGENT_DIR": world.root / directory}
    before = contents(world)
    assert f"wrote {folder}" in set_up(world, "pi", env=env).ok()
    expected = {path.name: path.read_bytes() for path in [*SOURCE.glob("*.ts"), SOURCE / "package.json"]}
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {**expected,
                                                                           "program": f"{program}\n".encode()}
    assert "Nothing to change" in changes_nothing(world, "pi", env=env)
    set_up(world, "pi", "--remove", env=env).ok()
    assert contents(world) == before and list(folder.parent.iterdir()) == []
    assert "Nothing to change" in changes_nothing(world, "pi", "--remove", env=env)


def test_pi_loads_the_extension_until_it_is_removed(world, agent):
    set_up(world, "pi").ok()
    assert commands_in_pi(world)["permission"] == str(agent / "extensions/cordon/index.ts")
    set_up(world, "pi", "--remove").ok()
    assert "permission" not in commands_in_pi(world)


def test_pi_starts_with_cordon_in_place_of_another_sandbox_and_then_with_that_again(world, agent):
    write_settings(world, agent, packages=[str(package(world, world.home / "src/guard", "@yuru7/pi-sandbox"))])
    set_up(world, "pi", "--yes").ok()
    assert {"permission", "other-sandbox"} & commands_in_pi(world).keys() == {"permission"}
    set_up(world, "pi", "--remove").ok()
    assert {"permission", "other-sandbox"} & commands_in_pi(world).keys() == {"other-sandbox"}


def test_a_sandbox_that_came_later_and_is_kept_leaves_a_pi_that_starts(world, agent):
    set_up(world, "pi").ok()
    package(world, agent / "extensions/fs-sandbox", "pi-fs-sandbox")
    assert commands_in_pi(world) is None
    result = set_up(world, "pi", input=b"n\n")
    assert result.code == 125 and "does not use cordon" in result.err and "removed" in result.out
    assert "other-sandbox" in commands_in_pi(world)


def test_pi_install_takes_the_place_of_the_folder(world, agent):
    set_up(world, "pi").ok()
    source = checkout(world, world.home / "src/any name")
    world.host([*agents.pi(world.toolbox), "install", source], env={"PI_OFFLINE": "1"})
    assert "no second copy" in set_up(world, "pi").ok()
    assert commands_in_pi(world)["permission"] == str(source / "integrations/pi/index.ts")
    assert "pi remove" in changes_nothing(world, "pi", "--remove")


def test_an_update_replaces_the_whole_folder(world, agent):
    set_up(world, "pi").ok()
    before, folder = contents(world), agent / "extensions/cordon"
    world.write(folder / "index.ts", "// an older version\n")
    world.write(folder / "gone.ts")
    old = folder.stat().st_ino
    assert "updated" in set_up(world, "pi").ok()
    assert contents(world) == before and folder.stat().st_ino != old


def test_the_users_files_are_never_deleted_with_the_folder(world, agent):
    mine = world.write(agent / "extensions/cordon/index.ts", "// mine\n")
    assert "was not made by" in refused(world, "bad-config", "pi")
    changes_nothing(world, "pi", "--remove")
    shutil.rmtree(mine.parent)
    set_up(world, "pi").ok()
    world.write(mine.parent / "notes.txt")
    for options in ([], ["--remove"]):
        assert "notes.txt" in refused(world, "bad-config", "pi", *options)


@pytest.mark.parametrize("key, entry", [
    ("packages", "npm:cordon-sandbox@0.1.0"),
    ("packages", "git:example.test/someone/cordon@v1"),
    ("packages", "https://example.test/someone/fork.git"),
    ("packages", {"source": "../../src/box", "skills": []}),
    ("extensions", "~/src/box/integrations/pi/index.ts"),
    ("extensions", "~/src/box/integrations/pi"),
], ids=str)
def test_cordon_is_not_installed_twice(world, agent, key, entry):
    checkout(world, world.home / "src/box")
    checkout(world, agent / "git/example.test/someone/fork")
    write_settings(world, agent, **{key: [entry]})
    assert "no second copy" in changes_nothing(world, "pi")


@pytest.mark.parametrize("key, entry", [
    ("packages", "npm:@yuru7/pi-sandbox"),
    ("packages", "npm:@yuru7/pi-sandbox@1.2.3"),
    ("packages", {"source": "npm:pi-container-sandbox@^2", "skills": []}),
    ("packages", "npm:pi-sandbox"),
    ("packages", "git:example.test/someone/pi-fs-sandbox@feature/x"),
    ("packages", "git:git@example.test:someone/pi-sandbox.git"),
    ("packages", "ssh://git@example.test:22/someone/fork"),
    ("packages", "https://example.test/someone/pi-fs-sandbox/"),
    ("packages", "../../src/guard"),
    ("extensions", "~/src/guard/index.ts"),
], ids=str)
def test_an_entry_of_a_replaced_sandbox_is_taken_out_and_put_back(world, agent, key, entry):
    package(world, world.home / "src/guard", "pi-container-sandbox")
    package(world, agent / "git/example.test/someone/fork", "pi-fs-sandbox")
    path = write_settings(world, agent, **{key: ["npm:first", entry, "npm:last"]}, sandbox={"enabled": True})
    before = contents(world)
    assert "--yes" in refused(world, "bad-config", "pi")
    assert "`cordon setup pi --remove` brings back" in set_up(world, "pi", "--yes").ok()
    assert load(path) == {"theme": "dark", key: ["npm:first", "npm:last"], "sandbox": {"enabled": True}}
    changes_nothing(world, "pi")
    set_up(world, "pi", "--remove").ok()
    assert contents(world) == before


def test_the_folder_stays_if_cordon_is_loaded_from_nowhere_else(world, agent):
    set_up(world, "pi").ok()
    source = checkout(world, world.home / "src/box")
    write_settings(world, agent, extensions=["extensions/cordon/index.ts"],
                   packages=[{"source": str(source), "extensions": ["-integrations/pi/index.ts"]}])
    changes_nothing(world, "pi")
    assert commands_in_pi(world)["permission"] == str(agent / "extensions/cordon/index.ts")


def test_what_only_looks_like_a_sandbox_stays(world, agent):
    package(world, agent / "extensions/sandbox-notes", "notes")
    world.write(agent / "extensions/pi-sandbox/config.json", "{}")
    package(world, agent / "git/example.test/someone/cordon", "police-tape")
    path = write_settings(world, agent, extensions=["-extensions/pi-sandbox/index.ts", "absent/pi-sandbox"], packages=[
        "npm:pi-sandbox-theme", "npm:@other/pi-sandbox", "git:example.test/pi-sandbox/docs", "npm:", "git:", "", 7,
        "git:example.test/someone/cordon", {"source": "npm:pi-sandbox", "extensions": []}])
    text = path.read_text()
    assert "set aside" not in set_up(world, "pi").ok()
    assert path.read_text() == text and (agent / "extensions/cordon/program").exists()


def test_folders_links_and_files_are_moved_aside_and_back(world, agent):
    package(world, agent / "extensions/guard", "pi-sandbox")
    package(world, world.home / "src/clone", "renamed")
    world.symlink(agent / "extensions/fs-sandbox", "../../../src/clone")
    world.write(world.home / "more/pi-sandbox.ts", OTHER_SANDBOX)
    write_settings(world, agent, extensions=["~/more"], packages=["npm:pi-sandbox", "npm:@yuru7/pi-sandbox"])
    before = contents(world)
    terminal = Terminal(world, [world.program, "setup", "pi"])
    terminal.expect(r"fs-sandbox.*\[y/N\] ")
    terminal.type("y\n")
    assert terminal.wait() == 0 and terminal.transcript.count("moved ") == 3
    assert (agent / "extensions/.fs-sandbox.set-aside/index.ts").read_text() == OTHER_SANDBOX
    assert {"permission", "other-sandbox"} & commands_in_pi(world).keys() == {"permission"}
    assert set_up(world, "pi", "--remove").ok().count("\nmoved ") == 3
    assert {path: entry for path, entry in contents(world).items() if path in before} == before


def test_packages_that_were_added_later_outlive_the_removal(world, agent):
    write_settings(world, agent, packages=["npm:pi-sandbox"])
    set_up(world, "pi", "--yes").ok()
    path = write_settings(world, agent, packages=["npm:later"])
    set_up(world, "pi", "--remove").ok()
    assert load(path)["packages"] == ["npm:later", "npm:pi-sandbox"]


def test_a_sandbox_is_not_put_back_beside_another(world, agent):
    write_settings(world, agent, packages=["npm:pi-sandbox"])
    set_up(world, "pi", "--yes").ok()
    path = write_settings(world, agent, packages=["npm:pi-fs-sandbox"])
    assert "stays so" in set_up(world, "pi", "--remove").ok()
    assert load(path)["packages"] == ["npm:pi-fs-sandbox"]
    write_settings(world, agent, packages=[])
    set_up(world, "pi", "--remove").ok()
    assert load(path)["packages"] == ["npm:pi-sandbox"]


def test_a_projects_sandboxes_are_pointed_out_and_left(world):
    path = world.write(".pi/settings.json", '{"packages": ["npm:@yuru7/pi-sandbox@\\u001b[2J"]}')
    folder = package(world, world.ws / ".pi/extensions/fs-sandbox", "pi-fs-sandbox")
    said = set_up(world, "pi", "--yes").ok()
    assert "npm:@yuru7/pi-sandbox@\\x1b[2J" in said and "pi remove -l" in said and str(folder) in said
    assert len(load(path)["packages"]) == 1 and folder.exists()


@pytest.mark.parametrize("name, text, says", [
    ("settings.json", '{"packages": [', "settings.json:1:"),
    ("settings.json", '{"extensions": ["-extensions/cordon/index.ts"]}', "pi config"),
    ("extensions/index.ts", "", "as one extension"),
    ("extensions/.gitignore", "*\n!mine.ts\n", "add the line !cordon"),
])
def test_a_set_up_that_pi_would_pass_over_is_refused(world, agent, name, text, says):
    world.write(agent / name, text)
    assert says in refused(world, "bad-config", "pi")
