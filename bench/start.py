"""The time to start and end a command that does nothing."""
from contextlib import ExitStack

from peers import every_peer
from setting import Setting, fill
from subject import BACKENDS, Subject, every_cordon, in_session
from table import table
from timing import race


def measure(setting: Setting) -> str:
    workspace = setting.new_workspace()
    fill(workspace / "src", 1000, per_directory=100)
    peers = every_peer(setting, workspace)
    with ExitStack() as stack:
        sessions = [stack.enter_context(in_session(setting, workspace, backend)) for backend in BACKENDS]
        subjects = [Subject("bare", workspace), *every_cordon(setting, workspace), *sessions, *peers]
        timings = race(setting, subjects, ["/bin/true"])
    bare, bubblewrap = timings[0], timings[-len(peers)]
    return table(["`/bin/true`", "median, ms", "middle half, ms", "× bare", "× bubblewrap"],
                 ([timing.subject.name, timing.median(), timing.middle_half(), timing.ratio_to(bare),
                   timing.ratio_to(bubblewrap)] for timing in timings))
