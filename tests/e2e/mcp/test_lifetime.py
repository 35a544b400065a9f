"""Calls run at once, can be cancelled, and end with the client."""
import os
import signal

import pytest

from support.processes import at_work, named, wait_for_process
from support.waiting import wait_for

from .client import Client, Driver, accept

pytestmark = pytest.mark.unprivileged

ESCALATE = {"sandbox_permissions": "danger-full-access", "justification": "the user wants it"}


def test_calls_run_at_once_and_each_gets_its_own_result(world, client):
    world.host("mkfifo meeting")
    first = client.begin("bash", command="cat meeting")
    others = [client.begin("bash", command=f"echo {number}") for number in range(8)]
    assert [client.outcome(call).ok() for call in others] == [f"{number}\n" for number in range(8)]
    client.bash("echo met >meeting").ok()
    assert client.outcome(first).ok() == "met\n"


def test_open_questions_are_answered_each_for_its_own_call(world, client):
    calls, questions = {}, {}
    for name in ("first", "second"):
        client.bash(f"touch $O/{name}").failed()
        calls[name] = client.begin("bash", command=f"touch $O/{name}", **ESCALATE)
        questions[name] = client.question()
    client.answer(questions["second"], accept("allow"))
    client.outcome(calls["second"]).ok()
    client.answer(questions["first"], accept("deny"))
    client.outcome(calls["first"]).failed()
    assert sorted(os.listdir(world.outside)) == ["file", "second"]


def test_a_cancelled_call_loses_its_processes_and_gets_no_reply(world, client):
    call = client.begin("bash", command="setsid sleep 600 & wait")
    wait_for_process(world, "sleep")
    client.driver.do("abort", call=call)
    assert "error" in client.driver.take("id", call)
    wait_for(lambda: at_work(world) == [client.greeting["pid"]], "the command to end")
    assert client.bash("echo next").ok() == "next\n"


def test_cancelling_a_call_withdraws_its_question(world, client):
    client.bash("touch $O/new").failed()
    call = client.begin("bash", command="touch $O/new", **ESCALATE)
    question = client.question()
    client.driver.do("abort", call=call)
    client.driver.take("withdrawn", question["question"])
    client.answer(question, accept("allow"))
    assert client.bash("ls $O").ok() == "file\n"


def test_closing_the_client_ends_commands_and_open_questions(world, client):
    client.begin("bash", command="setsid sleep 600 & wait")
    client.begin("sandbox_request", access="write", path=str(world.outside))
    client.question()
    wait_for_process(world, "sleep")
    client.driver.do("close")
    wait_for(lambda: not world.processes(), "every process to end")


def test_closing_the_client_removes_a_directory_made_for_a_grant(world, client):
    client.bash("mkdir $O/new").failed()
    client.call_and_answer(accept("allow"), "sandbox_grant_write", path=str(world.outside / "new"), justification="x")
    assert (world.outside / "new").is_dir()
    client.driver.do("close")
    wait_for(lambda: not world.processes(), "the server to end")
    assert os.listdir(world.outside) == ["file"]


def test_killing_the_client_ends_the_server_and_its_commands(world, driver):
    doomed = Driver(*driver.process.args, world.account)
    world.cleanup.enter_context(doomed.process)
    world.cleanup.callback(doomed.process.kill)
    Client(doomed, world, "client", [], {}).begin("bash", command="setsid sleep 600 & wait")
    wait_for_process(world, "sleep")
    doomed.process.send_signal(signal.SIGKILL)
    wait_for(lambda: not world.processes(), "every process to end")


def test_a_call_fails_in_the_client_when_the_server_dies(world, client):
    call = client.begin("bash", command="sleep 600; true")
    wait_for_process(world, "sleep")
    os.kill(client.greeting["pid"], signal.SIGKILL)
    assert "closed" in client.driver.take("id", call)["error"]["message"]
    wait_for(lambda: not named(world, "sleep"), "the command to end")
