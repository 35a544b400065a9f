"""What the supervisor's tests share."""
import os
import select
import shlex
from pathlib import Path

from support.toolbox import call_numbers
from support.waiting import PATIENCE_S
from support.world import python

PROGRAMS = Path(__file__).parent / "programs"
PRELUDE = """
import ctypes, errno, fcntl, os, signal, socket, stat, struct, sys, threading
libc = ctypes.CDLL(None, use_errno=True)
O, W = os.environ["O"], os.environ["W"]
AT_FDCWD = -100

def check(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result

def syscall(number, *words):
    words = [os.fsencode(word) if isinstance(word, str) else word for word in words]
    return check(libc.syscall(number, *[ctypes.c_long(word) if isinstance(word, int) else word for word in words]))

def attempt(action, *arguments, **keywords):
    try:
        action(*arguments, **keywords)
    except OSError as error:
        return errno.errorcode[error.errno]
    return "ok"
"""


def snippet(source, *arguments):
    """The argv that runs Python source after PRELUDE, with a constant for each SYS_name that it mentions."""
    numbers = "".join(f"SYS_{name} = {number}\n" for name, number in call_numbers().items() if f"SYS_{name}" in source)
    return python(PRELUDE + numbers + source, *arguments)


def script(name, *arguments):
    """The argv that runs programs/NAME.py. The source goes along, since not every account can read the checkout."""
    return python((PROGRAMS / f"{name}.py").read_text(), *arguments)


def denied_paths(result):
    return [denial.get("path") for denial in result.denials]


def advised_options(result):
    """The options that the summary offers, as a shell would split them."""
    lines = [line for line in result.err.splitlines() if line.startswith("        ") and " --" in line]
    assert lines, f"no advice: {result}"
    return [word for line in lines for word in shlex.split(line[line.index(" --"):])[:2]]


def next_line(stream):
    assert select.select([stream], [], [], PATIENCE_S)[0], "gave up waiting for a line"
    return os.fsdecode(stream.readline())
