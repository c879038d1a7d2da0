"""The simulator process: it gets a task, then batches of items, and answers item by item."""

import os
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection

from circuit_gym.errors import InputError, SimulationError
from circuit_gym.spice.library import INSTALL
from circuit_gym.spice.session import Session


def follow(parent: int) -> None:
    """End this process when its parent is gone, even while NGSpice hangs."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


def serve(pipe: Connection, library: str) -> None:
    task = pipe.recv()
    try:
        session = Session(library)
    except OSError as error:
        pipe.send(InputError(f"NGSpice could not be loaded: {error}\n{INSTALL}"))
        return
    pipe.send(None)
    while True:
        for item in pipe.recv():
            try:
                result = task(session, item)
            except (SimulationError, InputError) as error:
                result = error
            except Exception as error:  # a fault of ours, not of the design: the parent raises it
                error.add_note(traceback.format_exc())
                result = error
            pipe.send(result)


if __name__ == "__main__":
    threading.Thread(target=follow, args=(int(sys.argv[1]),), daemon=True).start()
    try:
        serve(Connection(int(sys.argv[2])), sys.argv[3])
    except (EOFError, ConnectionError):
        os._exit(0)
