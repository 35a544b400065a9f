"""--ask puts each denial to the user on a terminal that the command can neither read, write nor answer on."""
import os
import signal
import termios

import pytest

from support.processes import wait_for_process
from support.result import parse_report
from support.terminal import CTRL_C, CTRL_D, PROMPT, Terminal, interactive_shell, suspend_and_resume
from support.waiting import wait_for
from support.world import shell

from .common import snippet

QUESTION = r"Allow it to write (\S+) for this run\? \[.*\] "


def asking(box, command):
    return Terminal(box, box.argv(command, "--ask", "--quiet", "--report", box.root / "report"))


def events(box):
    return [event["event"] for event in parse_report((box.root / "report").read_bytes())][1:-1]


def test_yes_allows_the_directory_for_the_rest_of_the_run(box):
    terminal = asking(box, 'echo once >> log; touch "$O/a"; touch "$O/b"')
    assert terminal.expect(QUESTION)[1] == str(box.outside)
    assert f"write {box.outside}/a (touch)" in terminal.transcript and not (box.outside / "a").exists()
    terminal.type("y\n")
    assert (terminal.wait(), events(box), box.read("log")) == (0, ["granted"], "once\n")
    assert sorted(os.listdir(box.outside)) == ["a", "b", "file"]


@pytest.mark.one_user
@pytest.mark.parametrize("answer", ["n\n", "\n", "yesterday\n", CTRL_D], ids=["no", "enter", "other", "end-of-file"])
def test_anything_else_denies_that_directory_and_the_next_is_asked(box, answer):
    terminal = asking(box, 'touch "$O/a" "$O/b" ~/notes')
    terminal.expect(QUESTION)
    terminal.type(answer)
    assert terminal.expect(QUESTION)[1] == f"{box.home}/notes"
    terminal.type("y\n")
    assert (terminal.wait(), events(box)) == (1, ["denied", "denied", "granted"])
    assert os.listdir(box.outside) == ["file"] and (box.home / "notes").exists()


def test_deny_all_ends_the_questions(box):
    terminal = asking(box, 'touch "$O/a" ~/notes')
    terminal.expect(QUESTION)
    terminal.type("d\n")
    assert (terminal.wait(), events(box), terminal.transcript.count("Allow it")) == (1, ["denied", "denied"], 1)


def test_a_guard_is_never_offered(box):
    terminal = asking(box, "mkdir .pi")
    assert (terminal.wait(), events(box)) == (1, ["denied"]) and "Allow it" not in terminal.transcript


def test_without_a_terminal_it_denies_whatever_stdin_says(box):
    result = box.denies('touch "$O/new"', "--ask", input=b"y\ny\n")
    assert len(result.denials) == 1 and "Allow it" not in result.err


def assert_only_the_user_answers(box, terminal):
    terminal.expect(QUESTION)
    terminal.type("n\n")
    assert terminal.wait() == 1 and "granted" not in events(box)
    assert not (box.outside / "new").exists()


def test_keys_typed_before_the_question_do_not_answer_it(box):
    terminal = asking(box, 'echo ready; read -r; touch "$O/new"')
    terminal.expect("ready")
    terminal.type("go\ny\ny\ny\n")
    assert_only_the_user_answers(box, terminal)


def test_the_command_cannot_answer_by_writing_or_injecting(box):
    terminal = asking(box, snippet("""
own = os.open("/dev/tty", os.O_RDWR)
def answer():
    for _ in range(200):
        os.write(own, b"y\\n")
        for key in b"y", b"\\n":
            attempt(fcntl.ioctl, own, 0x5412, key)
threading.Thread(target=answer, daemon=True).start()
os.mkdir(O + "/new")
"""))
    assert_only_the_user_answers(box, terminal)


def test_the_command_neither_sees_the_answer_nor_prints_over_the_question(box):
    script = """
    (until test -e asked; do :; done; echo "fake question"; touch printed) &
    touch "$O/new"; wait; read -r line; echo "read $line"
    """
    terminal = asking(box, script)
    terminal.expect(QUESTION)
    box.write("asked")
    wait_for((box.ws / "printed").exists, "the command to print")
    while terminal.read(0):
        pass
    assert "fake question" not in terminal.transcript
    terminal.type("y\n")
    terminal.expect("fake question")
    terminal.type("mine\n")
    assert (terminal.expect(r"read (\w+)\n")[1], terminal.wait()) == ("mine", 0)


def test_the_command_cannot_reach_the_real_terminal(box):
    # Names and numbers repeat between mounts of /dev/pts, so the real terminal is known by its height.
    command = snippet("""
import termios
def is_real(path, flags):
    try:
        return os.get_terminal_size(os.open(path, flags | os.O_NOCTTY)).lines == 77
    except OSError:
        return False
if sys.argv[1:]:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
paths = [os.environ["REAL"], "/dev/tty", *[f"/proc/self/fd/{fd}" for fd in range(10)]]
print("reached", any(is_real(path, flags) for path in paths for flags in (os.O_RDONLY, os.O_WRONLY)))
""")
    for argv, reached in (command, "True"), (box.argv([*command, "shrink"], "--ask", "--quiet"), "False"):
        terminal = Terminal(box, ["sh", "-c", 'stty rows 77; REAL=$(tty) exec "$@"', "sh", *argv])
        assert terminal.expect(r"reached (\w+)\n|Allow it")[1] == reached
        assert terminal.wait() == 0


def test_a_hostile_name_cannot_reword_the_question(box):
    directory = box.mkdir(box.outside / "a\r\x1b[2K\nAllow it to write")
    terminal = asking(box, ["touch", directory / "new"])
    question = terminal.expect(r"(?s)cordon: the command wants.*for this run")[0]
    assert question.count("\n") == 1 and question.replace("\n", "").isprintable()


def test_ctrl_c_reaches_the_command_once(box):
    terminal = asking(box, [box.toolbox.program("log_signals")])
    terminal.expect("ready\n")
    terminal.type(CTRL_C)
    terminal.expect("signal")
    terminal.child.send_signal(signal.SIGRTMAX)
    assert terminal.wait() == 7 and terminal.transcript.count("signal") == 1


@pytest.mark.parametrize("when", ["running", "asking"])
def test_ctrl_c_ends_the_run_and_restores_the_terminal(box, when):
    terminal = asking(box, 'echo ready; exec sleep 600' if when == "running" else 'exec touch "$O/new"')
    terminal.expect("ready" if when == "running" else QUESTION)
    terminal.type(CTRL_C)
    assert terminal.wait() == -signal.SIGINT
    assert termios.tcgetattr(terminal.slave)[3] & termios.ICANON and not (box.outside / "new").exists()


def test_ctrl_z_stops_the_job_and_fg_resumes_it(box):
    terminal = interactive_shell(box)
    terminal.type(shell(box.argv('echo ready; head -n 1; touch "$O/new"', "--ask", "--quiet")) + "\n")
    terminal.expect("ready\n")
    suspend_and_resume(terminal, wait_for_process(box, "head"))
    terminal.type("resumed\n")
    terminal.expect("resumed")
    terminal.expect(QUESTION)
    terminal.type("y\n")
    terminal.expect(PROMPT)
    assert (box.outside / "new").exists()


def test_the_window_size_follows_the_real_terminal(box):
    terminal = asking(box, snippet("""
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
print(*os.get_terminal_size(), flush=True)
while os.get_terminal_size() == (80, 24):
    signal.sigwait([signal.SIGWINCH])
print(*os.get_terminal_size())
"""))
    terminal.expect("80 24\n")
    terminal.resize(50, 132)
    assert (terminal.wait(), terminal.transcript) == (0, "80 24\n132 50\n")


def test_piped_streams_stay_pipes_and_the_question_still_comes(box):
    command = shell(box.argv('cat > "$O/new"; echo out', "--ask", "--quiet"))
    terminal = Terminal(box, f"echo piped | {command} > output")
    terminal.expect(QUESTION)
    terminal.type("y\n")
    assert (terminal.wait(), box.read(box.outside / "new"), box.read("output")) == (0, "piped\n", "out\n")
