"""The users that tests run as."""
import os
import pwd
from dataclasses import dataclass


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    gid: int

    @property
    def is_root(self):
        return self.uid == 0

    @property
    def popen_keywords(self):
        return {} if self.uid == os.geteuid() else {"user": self.uid, "group": self.gid, "extra_groups": []}


INVOKER = Account("root" if os.geteuid() == 0 else "user", os.geteuid(), os.getegid())


def unprivileged_account():
    if not INVOKER.is_root:
        return INVOKER
    # A user namespace shows every unmapped id as nobody's, so nobody would hide a wrong mapping.
    entry = pwd.getpwnam("daemon")
    return Account("user", entry.pw_uid, entry.pw_gid)


def every_account():
    return [INVOKER, unprivileged_account()] if INVOKER.is_root else [INVOKER]
