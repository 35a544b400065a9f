"""A file without a name can be reopened through /proc, unless it was passed in for reading only."""
import os

from supervisor.common import snippet

REOPEN_A_MEMORY_FILE = """
fd = os.memfd_create("scratch")
os.write(os.open(f"/proc/self/fd/{fd}", os.O_RDWR), b"written")
print(os.read(fd, 64).decode())
"""


def test_a_memory_file_can_be_reopened_for_writing(box):
    result = box.run(snippet(REOPEN_A_MEMORY_FILE))
    assert (result.ok(), result.denials) == ("written\n", [])


def test_a_deleted_file_that_is_passed_in_for_reading_cannot_be_reopened_for_writing(box):
    with open(box.outside / "file") as file:
        os.unlink(file.name)
        box.denies("echo more >> /proc/self/fd/0", stdin=file)
        assert file.read() == "original\nmore\n"
