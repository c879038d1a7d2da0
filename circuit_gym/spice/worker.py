"""The simulator process: it gets a task, then batches of items, and answers each batch."""

import os
import sys
import tempfile
import threading
import time
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from circuit_gym.errors import InputError, SimulationError
from circuit_gym.spice.library import INSTALL
from circuit_gym.spice.session import Session


def follow(parent: int) -> None:
    """End this process when its parent is gone, even while NGSpice hangs."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


def serve(pipe: Connection, progress: int, library: str) -> None:
    """The file `progress` holds the position in the batch, to show what a hang or crash met."""
    task = pipe.recv()
    try:
        # NGSpice reads this empty .spiceinit in place of the user's. The folder then goes, so
        # the logs that its device models would drop in the current folder are never written.
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            Path(".spiceinit").write_text("* no settings\n")
            session = Session(library)
    except OSError as error:
        pipe.send(InputError(f"NGSpice could not be loaded: {error}\n{INSTALL}"))
        return
    pipe.send(None)
    while True:
        results = []
        for position, item in enumerate(pipe.recv()):
            os.pwrite(progress, bytes([position]), 0)
            try:
                results.append(task(session, item))
            except SimulationError as error:
                results.append(error)
            except Exception as error:  # not the design's fault: the parent raises it
                error.add_note(traceback.format_exc())
                return pipe.send(error)
        os.pwrite(progress, bytes([0]), 0)
        pipe.send(results)


if __name__ == "__main__":
    threading.Thread(target=follow, args=(int(sys.argv[1]),), daemon=True).start()
    try:
        serve(Connection(int(sys.argv[2])), int(sys.argv[3]), sys.argv[4])
    except (EOFError, ConnectionError):
        os._exit(0)
