"""A program that reads a list of (access, path) and prints whether the kernel allows each."""
ATTEMPT = """
import json, os, sys
flags = {"read": os.O_RDONLY, "write": os.O_WRONLY | os.O_CREAT}
def works(access, path):
    try:
        os.close(os.open(path, flags[access]))
        return True
    except OSError:
        return False
print(json.dumps([works(*probe) for probe in json.load(sys.stdin)]))
"""
