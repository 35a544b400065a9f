"""Real programs finish their work while signals arrive during their trapped calls."""
import os
import signal

import pytest

from support import hosts
from support.world import finish, python

from .common import next_line

MAKEFILE = """
all: $(addsuffix .out,$(shell seq 150))
\tcat $^ > all
%.out:
\t@mkdir -p new; echo $* > new/$*; mv new/$* $@
"""
# Each round leaves a child whose SIGCHLD meets the shell's next redirection.
DASH = """
n=0
while [ $n -lt 400 ]; do
    n=$((n + 1))
    true &
    echo $n > file$n
    echo $n >> all
done
wait
"""
PYTHON = """
import os, signal
count = 0
def on_signal(*_):
    global count
    count += 1
signal.signal(signal.SIGALRM, on_signal)
signal.siginterrupt(signal.SIGALRM, False)
signal.setitimer(signal.ITIMER_REAL, .0003, .0003)
for n in range(1000):
    os.mkdir(f"d{n}")
    with open(f"d{n}/part", "x") as file:
        file.write(f"{n + 1}\\n")
    os.rename(f"d{n}/part", f"d{n}/whole")
    with open("all", "a") as file:
        file.write(open(f"d{n}/whole").read())
    os.unlink(f"d{n}/whole")
    os.rmdir(f"d{n}")
signal.setitimer(signal.ITIMER_REAL, 0)
print(count > 0, len(os.listdir("/proc/self/fd")))
"""
NODE = """
let signals = 0;
process.on("SIGUSR2", () => signals++);
const storm = child_process.spawn("sh", ["-c", `while kill -USR2 ${process.pid}; do /bin/true; done`]);
process.once("SIGUSR2", async () => {
    for (let n = 1; n <= 300; n++) {
        fs.mkdirSync(`d${n}`);
        await fs.promises.writeFile(`d${n}/part`, `${n}\\n`, {flag: "wx"});
        fs.renameSync(`d${n}/part`, `d${n}/whole`);
        fs.appendFileSync("all", fs.readFileSync(`d${n}/whole`));
        await fs.promises.rm(`d${n}`, {recursive: true});
    }
    storm.kill();
    console.log(signals > 1);
});
"""
# Python's handlers do not restart calls, and it retries open() but not symlink().
NOT_RESTARTED = """
import os, signal
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, .001, .001)
for n in range(1500):
    while True:
        try:
            os.symlink("target", str(n))
            break
        except InterruptedError:
            assert not os.path.lexists(str(n)), "a call that was made came back as interrupted"
    open(f"{n}.file", "x").close()
signal.setitimer(signal.ITIMER_REAL, 0)
"""


def numbers(last):
    return "".join(f"{n}\n" for n in range(1, last + 1))


def test_parallel_make_builds_everything(box):
    box.write("Makefile", MAKEFILE)
    box.run([hosts.need_program("make"), "-s", "-j16"]).ok()
    assert box.read("all") == numbers(150)


def test_dash_redirects_while_its_children_end(box):
    box.run([hosts.need_program("dash"), "-ec", DASH]).ok()
    assert box.read("all") == numbers(400)


def test_python_makes_each_call_once_under_a_fast_timer(box):
    assert box.run(python(PYTHON)).ok() == "True 4\n"
    assert box.read("all") == numbers(1000)


def test_node_makes_each_call_once_under_a_stream_of_signals(box):
    assert box.run([hosts.need_program("node"), "-e", NODE]).ok() == "true\n"
    assert box.read("all") == numbers(300)


def test_a_call_that_comes_back_interrupted_was_not_made(box):
    box.run(python(NOT_RESTARTED)).ok()
    assert len(list(box.ws.glob("*.file"))) == 1500


@pytest.mark.one_user
def test_stopping_and_continuing_the_whole_job_loses_no_call(box):
    source = "import os\nprint('ready', flush=True)\nfor n in range(3000): assert open(str(n), 'x').fileno() == 3"
    child = box.spawn(box.argv(python(source), "--quiet"))
    assert next_line(child.stdout) == "ready\n"
    while not (box.ws / "2999").exists() and child.poll() is None:
        os.killpg(child.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        os.killpg(child.pid, signal.SIGCONT)
        os.listdir(box.ws)  # Lets the job run for a moment.
    finish(child).ok()
    assert len(os.listdir(box.ws)) == 3000
