"""Large programs that do unusual things, with the default settings."""
import errno
import glob
import socket

import pytest

from support import hosts

pytestmark = pytest.mark.unprivileged  # Neither Chromium's own sandbox nor PostgreSQL runs as root.

# It looks no name up, and calls no service.
CHROMIUM = ("chromium --headless --disable-gpu --no-first-run --disable-background-networking --disable-sync "
            "--disable-component-update --host-resolver-rules='MAP * ~NOTFOUND'")
NO_BUSES = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}


def test_chromium_runs_a_pages_script(box):
    hosts.need_program("chromium")
    box.write("page.html", "<body><script>document.body.textContent = 6 * 7</script>")
    # No option stops it from probing for a route to a public IPv6 address.
    no_ipv6 = hosts.Fault("socket", errno.EAFNOSUPPORT).when(0, int(socket.AF_INET6))
    how = {"env": NO_BUSES, "under": hosts.failing(box, no_ipv6)}
    result = box.run(f"{CHROMIUM} --dump-dom page.html", **how)
    if box.backend == "landlock":  # Its own sandbox has to write /proc/self/uid_map.
        assert result.code != 0 and "try using --no-sandbox" in result.err
        result = box.run(f"{CHROMIUM} --no-sandbox --dump-dom page.html", **how)
    assert "<body>42" in result.ok() and not (box.home / ".config").exists()
    assert [denial for denial in result.denials if denial["op"] == "connect"] == []


def test_gdb_stops_at_a_breakpoint_and_attaches(box):
    hosts.need_program("gdb")
    box.write("a.c", """#include <stdio.h>
        #include <sys/prctl.h>
        #include <unistd.h>
        int inner(int n) { return n + 1; }
        int main(int count, char **words) {
            if (count > 1) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); puts("ready"); fflush(stdout); pause(); }
            return inner(41) != 42;
        }""")
    output = box.run("""cc -g a.c; gdb -nx -batch -ex 'break inner' -ex run -ex bt -ex continue ./a.out
        mkfifo ready; ./a.out wait >ready & read <ready
        gdb -nx -batch -p $! -ex bt -ex 'frame function main' -ex 'print count = 7' -ex kill""").ok()
    assert "#0  inner (n=41)" in output and "exited normally" in output
    assert "in main (count=2" in output and "$1 = 7" in output


@pytest.mark.backends("landlock")  # There the supervisor judges its sockets.
def test_postgresql_answers_on_its_socket_and_on_loopback(box):
    directories = glob.glob("/usr/lib/postgresql/*/bin")
    path = ":".join([*directories[-1:], box.env["PATH"]])
    output = box.run("""initdb --no-sync -A trust --locale C data >/dev/null
        port=$(/usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
        pg_ctl -s -D data -l log -o "-k $W -h 127.0.0.1 -p $port -F" start
        psql -qAt -h $W -p $port postgres -c 'create table t as select generate_series(1, 100) n'
        psql -qAt -h 127.0.0.1 -p $port postgres -c 'select sum(n) from t'
        pg_ctl -s -D data stop""", env={"PATH": path}).ok()
    assert output == "5050\n"
