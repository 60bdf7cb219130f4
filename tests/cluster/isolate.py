"""Run a command where there is no network but loopback: `python isolate.py COMMAND...`. Linux only.

Beam's Java servers listen on every interface, and cloud clients look for metadata servers.
"""

import fcntl
import os
import socket
import struct
import sys

SET_FLAGS, UP = 0x8914, 1

if __name__ == "__main__":
    if sys.argv[1] != "--inside":
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        os.execvp(
            "unshare", ["unshare", "--net", *as_root, sys.executable, __file__, "--inside", *sys.argv[1:]]
        )
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    os.execvp(sys.argv[2], sys.argv[2:])
