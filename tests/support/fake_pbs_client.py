"""Every command of the PBS stand-in: `python -S fake_pbs_client.py SOCKET NAME ARGUMENT...`.

It only passes the call on, and imports next to nothing, so that it starts quickly.
"""

import marshal
import os
import sys
from _socket import AF_UNIX, SHUT_WR, socket

if __name__ == "__main__":
    server = socket(AF_UNIX)
    server.connect(sys.argv[1])
    server.sendall(marshal.dumps((sys.argv[2:], os.getcwd(), dict(os.environ))))  # noqa: PTH109
    server.shutdown(SHUT_WR)
    code, stdout, stderr = marshal.loads(b"".join(iter(lambda: server.recv(1 << 16), b"")))
    sys.stdout.buffer.write(stdout)
    sys.stderr.buffer.write(stderr)
    sys.exit(code)
