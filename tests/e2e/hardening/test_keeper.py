"""Killing cordon's processes together does not set the command free."""
import os
import signal

from support.processes import named, parent_of, state_of, wait_for_process
from support.waiting import wait_for


def test_the_command_dies_when_cordon_and_its_keeper_are_killed_at_once(box):
    cordon = box.spawn(box.argv(["sleep", "600"]))
    command = wait_for_process(box, "sleep")
    pair = [parent_of(command), cordon.pid]
    # Stopped first, so that neither can clean up after the other.
    for pid in pair:
        os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: all(state_of(pid) == "T" for pid in pair), "both to stop")
    for pid in pair:
        os.kill(pid, signal.SIGKILL)
    assert wait_for(lambda: state_of(command) in "XZ", "the command to die")


def test_killing_every_process_named_cordon_leaves_the_keeper_to_clean_up(box):
    box.spawn(box.argv("setsid sleep 600 & wait"))
    keeper = parent_of(parent_of(wait_for_process(box, "sleep")))
    assert keeper not in named(box, "cordon")
    for pid in named(box, "cordon"):
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not box.processes(), "every process to end")
