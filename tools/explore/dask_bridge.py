"""Runs the points of `rvdla sweep --scheduler` on Dask. It reads a line of JSON with the set-up and
then one for each task, and writes one for each result."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

Message = dict[str, Any]
Bundle = dict[str, bytes | None]  # By absolute path; None for a folder.

# A worker that is being stopped may outlive its simulation, which is then no result.
STOPPING = (-signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP, -signal.SIGKILL)


def unpack(bundle: Bundle, name: str) -> str:
    """On a worker: gives the files their paths under a folder of its own, once."""
    from distributed import get_worker
    root = Path(get_worker().local_directory, name)
    if not root.exists():
        partial = tempfile.mkdtemp(dir=root.parent)
        for path, contents in bundle.items():
            copy = Path(partial + path)
            (copy if contents is None else copy.parent).mkdir(parents=True, exist_ok=True)
            if contents is not None:
                copy.write_bytes(contents)
                copy.chmod(0o700)
        try:
            os.rename(partial, root)
        except OSError:  # Another thread was first.
            shutil.rmtree(partial)
    return str(root)


def simulate(bundle: Bundle, name: str, command: list[str], timeout: int) -> Message:
    root = unpack(bundle, name)
    with tempfile.TemporaryDirectory(dir=root) as folder:
        output = Path(folder, "run.json")
        try:
            done = subprocess.run([*(root + word if word in bundle else word for word in command),
                                   "--json", str(output)], timeout=timeout, errors="replace",
                                  stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.PIPE,
                                  env=dict(os.environ, RVDLA_WORKER_ROOT=root))
        except subprocess.TimeoutExpired:
            return dict(status=-signal.SIGALRM, errors="", run="")
        if done.returncode in STOPPING:
            raise InterruptedError(done.returncode)
        if done.returncode == 127:
            raise OSError(f"it lacks a library of rvdla's: {done.stderr.strip()}")
        return dict(status=done.returncode, errors=done.stderr.replace(root, ""),
                    run=output.read_text("utf-8").replace(root, "") if output.exists() else "")


class Bridge:
    def __init__(self, setup: Message) -> None:
        self.setup = setup
        self.lock = threading.Lock()
        self.pending: dict[str, tuple[int, Any]] = {}

    def say(self, **message: object) -> None:
        with self.lock:
            try:
                os.write(1, json.dumps(message).encode() + b"\n")
            except OSError:  # The sweep has ended.
                pass

    def report(self, future: Any) -> None:
        number = self.pending.pop(future.key)[0]
        try:
            self.say(id=number, **future.result())
        except InterruptedError as error:
            self.say(id=number, status=error.args[0], errors="", run="")
        except BaseException as error:
            if type(error).__name__ == "KilledWorker":
                self.say(id=number, status=-signal.SIGKILL, errors="", run="")
            else:
                self.say(error=f"a task was lost: {error!r}; run the sweep again to go on")

    def serve(self) -> None:
        from distributed import Client
        files: Bundle = {path: None if os.path.isdir(path) else Path(path).read_bytes()
                         for path in self.setup["simulator"] + self.setup["files"]}
        digest = hashlib.sha256()
        for path, contents in files.items():
            digest.update(path.encode() + (contents or b""))
        name = "rvdla-" + digest.hexdigest()[:16]
        with Client(self.setup["scheduler"]) as client:
            if not client.scheduler_info()["workers"]:
                print("rvdla: waiting for the scheduler to have workers", file=sys.stderr)
            # As a task rather than scattered data, it survives the loss of any worker.
            bundle = client.submit(lambda: files, key=f"files-{name}")
            for line in sys.stdin:
                task = json.loads(line)
                future = client.submit(simulate, bundle, name,
                                       self.setup["simulator"][:1] + task["arguments"],
                                       self.setup["timeout"], pure=False, retries=2)
                self.pending[future.key] = task["id"], future
                future.add_done_callback(self.report)


def main() -> None:
    bridge = Bridge(json.loads(sys.stdin.readline()))
    try:
        bridge.serve()
    except ImportError as error:
        bridge.say(error=f"{error}; install python3-distributed, or set RVDLA_PYTHON")
    except (OSError, ValueError) as error:
        bridge.say(error=f"cannot use {bridge.setup['scheduler']}: {error}")


if __name__ == "__main__":
    main()
