"""The time to start and end a command that does nothing."""
from peers import every_peer
from setting import Setting, fill
from subject import Subject, every_cordon
from table import table
from timing import race


def measure(setting: Setting) -> str:
    workspace = setting.new_workspace()
    fill(workspace / "src", 1000, per_directory=100)
    peers = every_peer(setting, workspace)
    timings = race(setting, [Subject("bare", workspace), *every_cordon(setting, workspace), *peers], ["/bin/true"])
    bare, bubblewrap = timings[0], timings[-len(peers)]
    return table(["`/bin/true`", "median, ms", "middle half, ms", "× bare", "× bubblewrap"],
                 ([timing.subject.name, timing.median(), timing.middle_half(), timing.ratio_to(bare),
                   timing.ratio_to(bubblewrap)] for timing in timings))
