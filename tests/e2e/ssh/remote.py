"""An sshd on loopback, an agent with a key for it, and a host on which ssh takes the scratch home for the account's."""
import os
import pwd
import socket
import subprocess
import threading

from support import hosts
from support.accounts import INVOKER
from support.waiting import wait_for

SSHD = "/usr/sbin/sshd"
# sshd wants /run/sshd when it is root, and /run is also where the real sshd's files are.
STAGE = """stage=$1 uid=$2 gid=$3; shift 3
mount --bind "$stage/passwd" /etc/passwd; mount --bind "$stage/ssh" /etc/ssh; mount -t tmpfs -o mode=755 run /run
mkdir /run/sshd; exec setpriv --reuid "$uid" --regid "$gid" --clear-groups "$@"
"""


class Remote:
    """The host is `remote` in ~/.ssh/config. The user knows no host key yet."""

    def __init__(self, world):
        self.world, self.keys, self.stage = world, world.home / ".ssh", world.root / "stage"
        world.mkdir(self.keys).chmod(0o700)
        self.stage_host()
        self.key, self.host_key = self.new_key(self.keys / "id_ed25519"), self.new_key(world.outside / "host")
        self.port = self.start_server()
        self.start_agent()
        world.write(self.keys / "config", "Include parts/*\n")
        world.write(self.keys / "parts/remote", f"Host remote\nHostName 127.0.0.1\nPort {self.port}\n"
                    f"IdentityFile {self.key}\nIdentitiesOnly yes\nBatchMode yes\n")

    def stage_host(self):
        """Makes every later command of the world start there. The system's files belong to root if they can."""
        world, stage, account = self.world, self.stage, self.world.account
        (stage / "ssh/ssh_config.d").mkdir(parents=True)
        (stage / "ssh/ssh_config").write_text("Include ssh_config.d/*.conf\nHashKnownHosts yes\n")
        (stage / "ssh/ssh_config.d/site.conf").write_text("Host remote\nConnectionAttempts 3\nHost other\nPort 1\n")
        name = pwd.getpwuid(account.uid).pw_name
        (stage / "passwd").write_text(f"{name}:*:{account.uid}:{account.gid}::{world.home}:/bin/sh\n"
                                      "sshd:*:65000:65000::/run/sshd:/bin/false\n")
        if INVOKER.is_root:
            launcher = ["unshare", "--mount", "sh", "-ec", STAGE, "sh", stage, account.uid, account.gid]
        else:
            launcher = hosts.with_mounts(world, "--bind", stage / "passwd", "/etc/passwd", "--bind", stage / "ssh",
                                         "/etc/ssh")
        spawn = world.spawn
        world.spawn = lambda command, **keywords: spawn(command, under=launcher, user=None, group=None,
                                                        extra_groups=None, **keywords)

    def new_key(self, path):
        self.world.host(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path])
        return path

    def start_server(self):
        world = self.world
        config = world.write(world.outside / "sshd_config", f"HostKey {self.host_key}\nStrictModes no\n"
                             f"AuthorizedKeysFile {self.key}.pub\nKexAlgorithms curve25519-sha256\n"
                             "Subsystem sftp internal-sftp\n")
        listener = socket.create_server(("127.0.0.1", 0))

        def serve():
            with listener:
                while True:
                    try:
                        connection, _ = listener.accept()
                    except OSError:
                        return
                    with connection:
                        world.spawn([SSHD, "-i", "-e", "-f", config], stdin=connection, stdout=connection,
                                    stderr=subprocess.DEVNULL)

        assert os.access(SSHD, os.X_OK), "needs OpenSSH's server; tools/test installs it"
        threading.Thread(target=serve, daemon=True).start()
        world.cleanup.callback(listener.shutdown, socket.SHUT_RDWR)
        return listener.getsockname()[1]

    def start_agent(self):
        address = self.world.env["SSH_AUTH_SOCK"] = self.world.outside / "agent"
        agent = self.world.spawn(["ssh-agent", "-D", "-a", address])
        wait_for(lambda: b"SSH_AUTH_SOCK" in agent.stdout.readline(), "the ssh agent")
        self.world.host(["ssh-add", "-q", self.key])

    def entry(self, key):
        """A line of known_hosts that gives the server this key."""
        return f"[127.0.0.1]:{self.port} {key.with_suffix('.pub').read_text()}"

    def repository(self):
        """Makes the workspace a repository whose origin is on the server, and gives that."""
        origin = self.world.outside / "origin.git"
        self.world.repository()
        self.world.host(f"git init -q --bare --template= {origin}; git remote add origin remote:{origin}")
        return origin
