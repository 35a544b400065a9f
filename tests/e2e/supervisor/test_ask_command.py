"""--ask-command puts each denial to a program, and an allowed call goes on as if it had never been denied."""
import os

import pytest

from support import servers
from support.result import parse_report
from support.waiting import wait_for
from support.world import HIDDEN, UNREACHABLE, finish

from .common import denied_paths, next_line, snippet


class Judge:
    """A program that logs each question, and then runs `verdict`."""

    def __init__(self, world, verdict):
        self.log = world.write(world.root / "questions")
        program = world.write(world.root / "judge", f"#!/bin/sh\ncat >> {self.log}\n{verdict}\n", 0o755)
        self.options = ["--ask-command", program]

    def questions(self):
        return parse_report(self.log.read_bytes())

    def grants(self):
        return [question["grant"] for question in self.questions()]


def judge_for(world, grant):
    """Allows only this."""
    return Judge(world, f"""tail -n 1 {world.root}/questions | grep -qF '"grant":"{grant}"'""")


def slow_judge(world):
    """Gives the judge, and a descriptor to which the test writes each exit status."""
    os.mkfifo(world.root / "verdicts")
    fd = os.open(world.own(world.root / "verdicts"), os.O_RDWR)
    world.cleanup.callback(os.close, fd)
    return Judge(world, f"read -r status < {world.root}/verdicts; exit $status"), fd


@pytest.mark.stages("namespaces", "namespaces-abi0", "landlock", "landlock-abi2", "landlock-docker")
def test_an_allowed_call_goes_on_and_nothing_runs_twice(staged):
    judge = Judge(staged, "exit 0")
    result = staged.run('echo before >> log; echo granted >> "$O/file"; echo after >> log', *judge.options)
    assert (result.ok(), result.denials) == ("", [])
    assert (staged.read("log"), staged.read(staged.outside / "file")) == ("before\nafter\n", "original\ngranted\n")
    (question,) = judge.questions()
    assert question == {"event": "denied", "op": "write", "call": "openat", "path": f"{staged.outside}/file",
                        "program": "bash", "rule": "default", "grant": str(staged.outside)}
    assert result.one("granted") == {**question, "event": "granted"}


def test_one_grant_covers_all_work_beneath_it_and_nothing_beside_it(box):
    judge = judge_for(box, box.outside)
    result = box.run("""
    cd "$O"; mkdir -p a/b; echo x > a/b/f; chmod 600 a/b/f; touch -d @1 a/b/f; ln a/b/f g; ln -s g h; mv a c; rm file
    mkfifo fifo; cat fifo & echo piped > fifo; wait; test -w .; git init -q repository; cat h
    touch ~/beside
    """, *judge.options)
    assert (result.code, result.out, denied_paths(result)) == (1, "piped\nx\n", [f"{box.home}/beside"]), str(result)
    assert judge.grants() == [str(box.outside), f"{box.home}/beside"]
    assert sorted(os.listdir(box.outside)) == ["c", "fifo", "g", "h", "repository"]


def test_a_grant_ends_with_the_run(box):
    box.run('touch "$O/a"', *Judge(box, "exit 0").options).ok()
    box.denies('touch "$O/b"')


@pytest.mark.parametrize("verdict", ["exit 1", "kill -KILL $$", "echo y; exit 2"])
def test_any_status_but_zero_denies_and_is_not_asked_again(box, verdict):
    judge = Judge(box, verdict)
    result = box.denies('touch "$O/a" "$O/b"', *judge.options)
    assert judge.grants() == [str(box.outside)] and result.out == ""
    assert denied_paths(result) == [f"{box.outside}/a", f"{box.outside}/b"] and result.all("granted") == []


@pytest.mark.parametrize("script", ["mkdir .pi", "touch .git/hooks/new", "git config core.pager program",
                                    "mv .git moved"])
def test_a_guard_is_never_offered(box, script):
    box.repository()
    judge = Judge(box, "exit 0")
    assert box.denies(script, *judge.options, says=HIDDEN + "|busy").denials
    assert judge.questions() == []


def test_a_grant_leaves_the_guards_and_secrets_beneath_it(box):
    box.write(box.home / ".config/gh/hosts.yml", "secret\n")
    box.mkdir(box.home / ".config/cordon")
    judge = judge_for(box, box.home / ".config")
    for script in ("touch ~/.config/cordon/config.json", "cat ~/.config/gh/hosts.yml", "mv ~/.config/gh ~/.config/a"):
        result = box.denies(f"touch ~/.config/new; {script}", *judge.options, says=HIDDEN + "|busy",
                            may_change=[box.home / ".config/new"])
        assert result.all("granted")[0]["grant"] == f"{box.home}/.config"


def test_what_would_fail_anyway_is_not_asked(box):
    judge = Judge(box, "exit 0")
    assert box.run('touch "$O/absent/new"', *judge.options).code == 1
    assert judge.questions() == []


def test_a_hidden_file_can_be_granted_for_reading_only(box):
    secret = box.write(box.home / ".netrc", "secret\n")
    judge = Judge(box, f"! grep -q write {box.root}/questions")
    result = box.run("cat ~/.netrc; echo x >> ~/.netrc", "--watch-reads", *judge.options)
    assert (result.code, result.out, box.read(secret)) == (1, "secret\n", "secret\n")
    assert [question["op"] for question in judge.questions()] == ["read", "write"]


@pytest.mark.stages("namespaces", "namespaces-abi4", "landlock", "landlock-abi4")
def test_a_host_socket_can_be_granted_and_the_next_stays_closed(staged):
    first, second = (servers.at_path(staged, staged.outside / name) for name in ("first.sock", "second.sock"))
    judge = judge_for(staged, first.address)
    assert staged.run(first.client(), *judge.options).ok() == servers.GREETING
    servers.assert_unreachable(staged, second, *judge.options, says=UNREACHABLE)
    assert judge.grants() == [first.address, second.address]


def test_other_calls_go_on_while_a_question_is_open(box):
    judge, verdicts = slow_judge(box)
    script = f"""
    for n in 1 2 3; do touch "$O/$n" & done
    until test -s {judge.log}; do :; done
    mkdir new; echo x > new/file; mkdir .pi 2> /dev/null || echo went on; wait
    """
    child = box.spawn(box.argv(script, *judge.options))
    assert next_line(child.stdout) == "went on\n"
    assert os.listdir(box.outside) == ["file"]
    os.write(verdicts, b"0\n")
    finish(child).ok()
    assert sorted(os.listdir(box.outside)) == ["1", "2", "3", "file"] and len(judge.questions()) == 1


def test_a_grant_is_for_the_directory_asked_about_though_the_path_changes_meanwhile(box):
    judge, verdicts = slow_judge(box)
    box.symlink("way", box.outside)
    other = box.mkdir(box.root / "other")
    child = box.spawn(box.argv(f"touch way/new & until test -s {judge.log}; do :; done; ln -sfn {other} way;"
                               "echo swapped; wait", *judge.options))
    assert next_line(child.stdout) == "swapped\n"
    os.write(verdicts, b"0\n1\n")
    finish(child)
    assert judge.grants()[0] == str(box.outside) and os.listdir(other) == []


def test_a_time_out_ends_a_run_that_waits_for_an_answer(box):
    judge, _ = slow_judge(box)
    result = box.run(snippet("os.mkdir(O + '/new')"), "--timeout", "1", *judge.options)
    assert result.code == 124 and not (box.outside / "new").exists()
    wait_for(lambda: not box.processes(), "the judge to end with the run")


def test_the_command_cannot_rewrite_a_judge_in_the_workspace(box):
    box.write("judge", "#!/bin/sh\nexit 1\n", 0o755)
    result = box.run('echo "exit 0" > judge || true; touch "$O/new"', "--ask-command", "./judge")
    assert result.code != 0 and not (box.outside / "new").exists()


def test_a_judge_that_does_not_exist_stops_the_run(world):
    assert "absent" in world.refuses_to_start("usage", "--ask-command", world.root / "absent")
