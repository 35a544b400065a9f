"""one_inode.py DIRECTORY INODE: a FUSE file system in which every name is a socket with that inode number."""
import ctypes
import errno
import os
import stat
import struct
import sys

LOOKUP, FORGET, GETATTR, STATFS, INIT, BATCH_FORGET = 1, 2, 3, 17, 26, 42
ROOT, SOCKET = 1, 2


def attributes(node):
    inode, mode = (1, stat.S_IFDIR) if node == ROOT else (int(sys.argv[2]), stat.S_IFSOCK)
    return struct.pack("Q52xII20x", inode, mode | 0o755, 1)


device = os.open("/dev/fuse", os.O_RDWR)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0,allow_other"
if ctypes.CDLL(None).mount(b"test", os.fsencode(sys.argv[1]), b"fuse", ctypes.c_ulong(0), options.encode()) != 0:
    sys.exit("cannot mount")
while request := os.read(device, 1 << 17):
    operation, serial, node = struct.unpack_from("4xIQQ", request)
    replies = {INIT: struct.pack("II56x", 7, 31), LOOKUP: struct.pack("Q32x", SOCKET) + attributes(SOCKET),
               GETATTR: bytes(16) + attributes(node), STATFS: bytes(80)}
    if operation not in (FORGET, BATCH_FORGET):
        body = replies.get(operation, b"")
        os.write(device, struct.pack("IiQ", 16 + len(body), 0 if body else -errno.ENOSYS, serial) + body)
