"""made_up_files.py DIRECTORY KIND [INODE]: a FUSE file system that one of the functions in KINDS describes."""
import ctypes
import errno
import os
import stat
import struct
import sys

LOOKUP, FORGET, GETATTR, OPEN, READ, STATFS, INIT, OPENDIR, READDIR, BATCH_FORGET = 1, 2, 3, 14, 15, 17, 26, 27, 28, 42
ROOT, CHILD, GRANDCHILD = 1, 2, 3
CONTENT = b"token"
failures = [errno.EIO]


def attributes(inode, kind):
    return struct.pack("QQ44xII20x", inode, len(CONTENT), kind | 0o755, 1)


def one_inode(operation, node, _):
    """Every name is a socket with the given inode number."""
    socket = attributes(int(sys.argv[3]), stat.S_IFSOCK)
    return {LOOKUP: struct.pack("Q32x", CHILD) + socket,
            GETATTR: bytes(16) + (attributes(ROOT, stat.S_IFDIR) if node == ROOT else socket)}.get(operation)


def untyped(operation, node, argument):
    """It holds sub/.env, lists names without their types, and fails the first look at `sub`."""
    name = {ROOT: b"sub", CHILD: b".env"}.get(node)
    own, childs = (attributes(inode, stat.S_IFREG if inode == GRANDCHILD else stat.S_IFDIR)
                   for inode in (node, node + 1))
    if operation == LOOKUP and argument.rstrip(b"\0") != name:
        return errno.ENOENT
    if operation == LOOKUP:
        return failures.pop() if failures else struct.pack("Q32x", node + 1) + childs
    if operation in (READ, READDIR) and struct.unpack_from("8xQ", argument)[0]:
        return b""
    if operation == READDIR:
        return struct.pack("QQII8s", node + 1, 1, len(name), 0, name)
    return {GETATTR: bytes(16) + own, OPEN: bytes(16), OPENDIR: bytes(16), READ: CONTENT}.get(operation)


# Each gives a reply's body, an error's number, or None for the usual reply.
KINDS = {"one-inode": one_inode, "untyped": untyped}
USUAL = {INIT: struct.pack("II56x", 7, 31), STATFS: bytes(80)}

device = os.open("/dev/fuse", os.O_RDWR)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0,allow_other"
if ctypes.CDLL(None).mount(b"test", os.fsencode(sys.argv[1]), b"fuse", ctypes.c_ulong(0), options.encode()) != 0:
    sys.exit("cannot mount")
while request := os.read(device, 1 << 17):
    operation, serial, node = struct.unpack_from("4xIQQ", request)
    if operation not in (FORGET, BATCH_FORGET):
        reply = KINDS[sys.argv[2]](operation, node, request[40:])
        reply = USUAL.get(operation, errno.ENOSYS) if reply is None else reply
        error, body = (reply, b"") if isinstance(reply, int) else (0, reply)
        os.write(device, struct.pack("IiQ", 16 + len(body), -error, serial) + body)
