"""Commands on a pseudo-terminal."""
import fcntl
import os
import re
import select
import struct
import termios
import time

from .processes import state_of
from .waiting import PATIENCE_S, wait_for
from .world import as_argv

CTRL_C, CTRL_D, CTRL_Z, CTRL_BACKSLASH = "\x03", "\x04", "\x1a", "\x1c"
PROMPT = "prompt> "


class Terminal:
    """Starts a command as the leader of a session on a new terminal, which does not echo what is typed."""

    def __init__(self, world, command, *, under=(), **keywords):
        self.master, self.slave = os.openpty()
        world.cleanup.callback(os.close, self.master)
        world.cleanup.callback(os.close, self.slave)
        self.name = world.own(os.ttyname(self.slave))
        self.transcript, self.position = "", 0
        modes = termios.tcgetattr(self.slave)
        # Without NOFLSH, Ctrl-C would discard output that has not been read yet.
        modes[3] = modes[3] & ~termios.ECHO | termios.NOFLSH
        termios.tcsetattr(self.slave, termios.TCSANOW, modes)
        self.resize(24, 80)
        streams = {"stdin": self.slave, "stdout": self.slave, "stderr": self.slave}
        self.child = world.spawn(["setsid", "--ctty", *under, *as_argv(command)], start_new_session=False,
                                 **{**streams, **keywords})

    def type(self, text):
        os.write(self.master, text.encode())

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def foreground_group(self):
        return os.tcgetpgrp(self.master)

    def read(self, timeout):
        if not select.select([self.master], [], [], timeout)[0]:
            return False
        self.transcript += os.read(self.master, 65536).decode(errors="backslashreplace").replace("\r", "")
        return True

    def expect(self, pattern):
        """Waits for output that matches, after the previous match, and gives the match."""
        deadline = time.monotonic() + PATIENCE_S
        while not (match := re.compile(pattern).search(self.transcript, self.position)):
            assert self.read(max(0, deadline - time.monotonic())), f"no {pattern!r} in {self.transcript!r}"
        self.position = match.end()
        return match

    def wait(self):
        """Gives the command's status, with all its output in the transcript."""
        deadline = time.monotonic() + PATIENCE_S
        while self.child.poll() is None:
            assert time.monotonic() < deadline, f"the command did not end: {self.transcript!r}"
            self.read(0.005)
        while self.read(0):
            pass
        return self.child.returncode


def interactive_shell(world):
    """An unconfined shell with job control, at its first prompt."""
    terminal = Terminal(world, ["bash", "--norc", "--noediting", "+o", "history", "-i"], env={"PS1": PROMPT})
    terminal.expect(PROMPT)
    return terminal


def suspend_and_resume(terminal, pid):
    """Checks that Ctrl-Z in an interactive shell stops the process, and that `fg` lets it go on."""
    terminal.type(CTRL_Z)
    terminal.expect(f"(?s)Stopped.*{PROMPT}")
    wait_for(lambda: state_of(pid) == "T", "the command to stop")
    terminal.type("fg\n")
    wait_for(lambda: state_of(pid) != "T", "the command to go on")
