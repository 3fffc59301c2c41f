"""Runs one job, a real host against the scripted model, in a process of its own so that it can have no network."""

import fcntl
import json
import socket
import struct
import sys
from pathlib import Path

from tests.real_hosts.hosts import HOSTS
from tests.real_hosts.model import Model

_SET_FLAGS, _UP = 0x8914, 1


def main(job_file, isolated):
    if isolated:
        with socket.socket() as probe:
            fcntl.ioctl(probe, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    job = json.loads(Path(job_file).read_text())
    host = HOSTS[job["host"]](job)
    model = Model(host, job["steps"], job["root"])
    try:
        host.run(model)
    finally:
        result = {"seen": model.seen, "unplayed": model.scripts["main"], "requests": model.requests}
        result["screens"] = host.screens
        Path(job_file).with_name("result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], isolated="--isolated" in sys.argv)
