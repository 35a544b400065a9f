"""
A program: random_changes.py SEED COUNT TAG. Makes random changes beneath the working directory, and prints how each
went and then what it sees. Equal trees get equal changes. Every line that it writes is unique, and holds TAG.
"""
import ctypes
import errno
import itertools
import os
import random
import shutil
import stat
import sys
import zlib

NAMES = [b"a", b"b", b"c", b"a.b", b"a b", b"-rf", b"new\nline", b"tab\t", b'"quoted"', b"back\\slash", b"\xff\xfe",
         "é字".encode(), b"\x1b[31m", b"*", b":x", b"%41", b" x", b"...", b"x" * 200, b"a,b:c=d"]
FILE_MODES = [0o644, 0o755, 0o600, 0o444, 0o000, 0o666, 0o111]
DIRECTORY_MODES = [0o755, 0o755, 0o700, 0o777, 0o555, 0o000]
AT_FDCWD, RENAME_EXCHANGE = -100, 2

seed, count, tag = sys.argv[1:]
dice, serial = random.Random(seed), itertools.count()


def walk(directory=b"."):
    for name in sorted(os.listdir(directory)):
        path = os.path.join(directory, name)
        if path != b"./.git":
            mode = os.lstat(path).st_mode
            yield path, mode
            if stat.S_ISDIR(mode) and (mode & stat.S_IRUSR or os.geteuid() == 0):
                yield from walk(path)


def pick(*tests):
    return dice.choice([path for path, mode in walk() if not tests or any(test(mode) for test in tests)] or [b"none"])


def place():
    directories = [b"."] + [path for path, mode in walk() if stat.S_ISDIR(mode) and len(path) < 600]
    return os.path.join(dice.choice(directories), dice.choice(NAMES))


def lines(number):
    return [f"{tag} {seed} {next(serial)}\n".encode() for _ in range(number)]


def create(path):
    with open(path, "xb") as file:
        form = dice.choice(["text", "text", "text", "empty", "binary", "unended", "sparse"])
        if form == "sparse":
            file.seek(70000)
        file.write(b"\0\xff\r\n" * (form == "binary") + b"".join(lines(0 if form == "empty" else 12)))
        file.write(b"end" * (form == "unended"))
        if form == "sparse":
            file.truncate(140000)


def insert(path):
    with open(path, "r+b") as file:
        content = file.readlines()
        content.insert(dice.randrange(len(content) + 1), *lines(1))
        file.seek(0)
        file.writelines(content)


def append(path):
    with open(path, "ab") as file:
        file.writelines(lines(1))


def overwrite_in_secret(path):
    """The size and the time stay."""
    before = os.stat(path)
    with open(path, "r+b") as file:
        file.write(b"#" * min(1, before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def link(path):
    """No loop, which `git apply` cannot replace."""
    os.symlink(dice.choice([*(name for name in NAMES if name > os.path.basename(path)), b"..", b"/nowhere"]), path)


def remove(path):
    if stat.S_ISDIR(os.lstat(path).st_mode):
        for name in sorted(os.listdir(path)):
            remove(os.path.join(path, name))
        os.rmdir(path)
    else:
        os.unlink(path)


def replace(path):
    remove(path)
    dice.choice([create, link, os.mkdir, fill])(path)


def fill(path):
    os.mkdir(path)
    for name in dice.sample(NAMES, 2):
        create(os.path.join(path, name))


def exchange(first, second):
    if ctypes.CDLL(None, use_errno=True).renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE) < 0:
        raise OSError(ctypes.get_errno(), "exchange")


def choose():
    file, directory = pick(stat.S_ISREG), pick(stat.S_ISDIR)
    making = [(create, place()), (fill, place()), (os.mkdir, place()), (link, place())]
    if tag == "start":
        return dice.choice(making + making[:2])
    return dice.choice([
        *making, (insert, file), (insert, file), (append, file), (overwrite_in_secret, file), (os.truncate, file, 0),
        (os.chmod, file, dice.choice(FILE_MODES)), (os.chmod, directory, dice.choice(DIRECTORY_MODES)),
        (os.link, file, place()), (shutil.copyfile, file, place() + b"~"), (os.utime, file),
        (os.rename, pick(), place()), (os.rename, directory, place()), (os.rename, pick(), pick()),
        (exchange, pick(), pick()), (remove, pick()), (replace, pick())])


def is_wrong_in_fuse(action, path, *_):
    """It has no exchange, and caches attributes for each hard link. For a user, renamed directories differ too."""
    is_directory = path and os.path.isdir(path) and not os.path.islink(path)
    return action in (exchange, os.link) or (action is os.rename and is_directory and os.geteuid() != 0)


for _ in range(int(count)):
    action, *arguments = choose()
    if "fuse" in seed and is_wrong_in_fuse(action, *arguments):
        continue
    try:
        action(*arguments)
        print("did", action.__name__, arguments)
    except OSError as error:
        print("could not", action.__name__, arguments, errno.errorcode.get(error.errno))
for path, mode in walk():
    if stat.S_ISREG(mode) and mode & stat.S_IRUSR:
        with open(path, "rb") as file:
            print(path, stat.filemode(mode), zlib.crc32(file.read()))
    else:
        print(path, stat.filemode(mode), stat.S_ISLNK(mode) and os.readlink(path))
