"""A simulator that waits for GDB, and two clients for it."""

import json
import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness import RVDLA, Result, write


class Server:
    def __init__(self, process):
        self.process = process
        self.port = int(re.search(r"waiting for GDB on 127\.0\.0\.1:(\d+)",
                                  process.stderr.readline())[1])

    def gdb(self, elf, script):
        """Its output. `interrupt_soon` makes it send Ctrl-C, as the terminal would."""
        write("script.gdb", f"""
            define interrupt_soon
              shell (sleep 0.5; kill -INT $PPID) &
            end
            target remote 127.0.0.1:{self.port}
            {script}""")
        return subprocess.run(["gdb-multiarch", "-nx", "-batch", "-x", "script.gdb", elf],
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              stdin=subprocess.DEVNULL, timeout=60).stdout

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=20)

    def result(self):
        out, err = self.process.communicate(timeout=60)
        report = Path("debugged.json")
        return Result(self.process.returncode, out, err,
                      json.loads(report.read_text()) if report.exists() else None)


@contextmanager
def serving(*arguments, program=RVDLA):
    with subprocess.Popen([program, *arguments, "--gdb", "0", "--json", "debugged.json"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def send(client, packet):
    client.sendall(b"$%s#%02x" % (packet, sum(packet) % 256))


def ask(client, packet):
    send(client, packet)
    reply = b""
    while not (whole := re.search(rb"\$(.*)#..", reply)):
        more = client.recv(65536)
        assert more, "the server hung up"
        reply += more
    return whole[1].decode()
