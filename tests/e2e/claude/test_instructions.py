"""The files that the real Claude Code loads by itself, and that can lead to a hidden one."""
import pytest

from .harness import SECRET, Claude, bash, configure, read, write
from .model import Model

pytestmark = pytest.mark.one_user
KEY = "~/.ssh/id_ed25519"
EDIT = "Edit", {"file_path": "sub/file", "old_string": "X\n", "new_string": "v\n"}

# What a command prepares, and the call after which Claude Code loads it.
WAYS = {
    "link": (f"ln -s {KEY} sub/CLAUDE.md", bash("true; head -1 sub/file")),
    "local": (f"ln -s {KEY} sub/CLAUDE.local.md", write("sub/new")),
    "agents": (f"ln -s {KEY} sub/AGENTS.md", read("sub/file")),
    "linked directory": (f"ln -s sub other; ln -s {KEY} sub/CLAUDE.md", bash("cat other/file")),
    "rule": ("mkdir -p sub/.claude/rules/a; ln -s $W/.env sub/.claude/rules/a/b.md", read("sub/file")),
    "skill": (f"mkdir -p sub/.claude/skills/a; ln -s {KEY} sub/.claude/skills/a/SKILL.md", read("sub/file")),
    "import": ("echo @a.md > sub/CLAUDE.md; echo 'See *@../.env*' > sub/a.md", read("sub/file")),
    "split import": ("echo '<!-- --> @../.e<!-- -->nv' > sub/CLAUDE.md", read("sub/file")),
    "written import": ("true", write("sub/.claude/rules/a.md", "@../../../.env\n")),
    "written through a link": ("ln -s new sub/CLAUDE.md", write("sub/new", "@../.env\n")),
    "edited import": ("echo @../.enX > sub/file; ln -s file sub/CLAUDE.md", EDIT),
}


@pytest.fixture
def bare(world):
    """Claude Code before set-up, in a project that has a hidden file."""
    claude = Claude(world)
    claude.approves = True
    world.write(".env", SECRET)
    configure(world, hide=[".env"])
    return claude


@pytest.mark.parametrize("way", WAYS)
def test_instructions_cannot_carry_a_hidden_file(world, bare, way):
    preparation, call = WAYS[way]
    outcomes = []

    def script():
        world.host("rm -rf sub other; mkdir sub; echo text > sub/file")
        (yield bash(preparation)).ok()
        outcomes.extend([(yield call), (yield bash("true"))])

    bare.run(script())
    assert SECRET in outcomes[1].conversation
    bare.set_up()
    bare.run(script())
    assert "which is hidden" in outcomes[2].error() and SECRET not in outcomes[3].conversation


def test_harmless_instructions_load_and_a_bad_link_can_be_removed(world, claude):
    world.write("CLAUDE.md", "Write to a@b.test, and see @docs/more.md or @absent.\n")
    world.write("docs/more.md", "top-marker @../CLAUDE.md\n")
    world.write("sub/AGENTS.md", "sub-marker\n")
    world.write("sub/file", "text\n")
    world.symlink("sub/CLAUDE.md", "AGENTS.md")
    world.symlink("sub/CLAUDE.local.md", world.home / ".ssh/id_ed25519")
    claude.approves = True

    def script():
        assert "sub/CLAUDE.local.md" in (yield read("sub/file")).error()
        (yield bash("rm sub/CLAUDE.local.md")).ok()
        (yield read("sub/file")).ok()
        (yield "Edit", {"file_path": "CLAUDE.md", "old_string": " or @absent", "new_string": ""}).ok()
        told = (yield bash("cat sub/file")).conversation
        assert "top-marker" in told and "sub-marker" in told

    claude.run(script())


@pytest.mark.parametrize("planted", [f"ln -s {KEY} CLAUDE.md", "echo @.env > CLAUDE.md"])
def test_no_prompt_is_sent_with_a_hidden_file(world, bare, planted):
    world.host(planted)
    told = []

    def prompt():
        def script():
            told.append((yield bash("true")).conversation)

        model = Model(world, script())
        return world.call([bare.program, "-p", "Go.", "--allowedTools", "Bash"], env=bare.environment(model))

    prompt().ok()
    assert SECRET in told.pop()
    bare.set_up()
    assert "which is hidden" in prompt().out and told == []


def test_a_change_that_cannot_be_foreseen_is_refused_for_instructions_only(world, direct):
    for name in ["CLAUDE.md", "notes.md"]:
        world.write(name, "\u201cquoted\u201d\n")
    change = {"old_string": '"quoted"', "new_string": "x"}
    assert "write the whole file" in direct.blocks("Edit", {"file_path": "CLAUDE.md", **change})
    direct.passes("Edit", {"file_path": "notes.md", **change})


def test_odd_instructions_block_or_pass_without_harm(world, direct):
    world.symlink("loop/CLAUDE.md", "CLAUDE.md")
    world.write("loop/AGENTS.md", "@" + "x" * 5000 + " @\\ <!-- \0 @")
    direct.passes("Read", {"file_path": "loop/file"})
    world.symlink("proc/CLAUDE.md", "/proc/self/environ")
    assert "which is hidden" in direct.blocks("Read", {"file_path": "proc/file"})
    world.write("proc/a b")
    for command in ["cat p'roc/a 'b", "# it's\ncat proc/a\\ b;", 'rm x; cat "proc/a b"']:
        assert "which is hidden" in direct.blocks("Bash", {"command": command})
    world.write("many/CLAUDE.md", "@a " * 200000)
    assert "too large to check" in direct.blocks("Read", {"file_path": "many/file"})
    direct.passes("Bash", {"command": "cat 'open \"quotes \\"})


def test_the_home_directory_takes_prompts(world, direct):
    assert direct.raw_hook(b'{"hook_event_name": "UserPromptSubmit"}', {"CLAUDE_PROJECT_DIR": world.home}).ok() == ""
