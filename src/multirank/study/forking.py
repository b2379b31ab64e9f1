"""Fork small local steps from one process, which imports their libraries once.

Most steps take less time than their imports. A rule's command stays a process of its own: it hands its arguments
and streams to the server, and waits. Each step still runs in a separate process, which dies with that command.
"""

import atexit
import gc
import json
import os
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from select import select
from socketserver import ForkingMixIn, UnixStreamServer
from threading import Thread
from typing import Any

from multirank.study.job import limit_threads, parse_arguments, run_step

ADDRESS = "STEP_SERVER"
STREAMS = (0, 1, 2)


def start_server() -> None:
    """Serve the steps that this process starts, until it ends. Linux only: elsewhere forking is not safe."""
    server = subprocess.Popen([sys.executable, "-Pm", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(server.communicate)
    assert server.stdout
    os.environ[ADDRESS] = server.stdout.readline().decode().strip()


def main() -> None:
    """Thread pools are sized on import, so a step with several threads runs in its own interpreter."""
    arguments = parse_arguments(sys.argv[1:])
    if arguments.threads > 1 or not os.environ.get(ADDRESS):
        limit_threads(arguments.threads)
        run_step(arguments)
        gc.freeze()  # Collecting the libraries' objects on the way out would take a third as long as importing them.
        return
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect("\0" + os.environ[ADDRESS])
        socket.send_fds(connection, [b" "], STREAMS)
        connection.sendall(json.dumps(sys.argv[1:]).encode() + b"\n")
        status = connection.recv(1)
    sys.exit(int(status) if status else "Error: the step's process was killed, perhaps for lack of memory")


class _Server(ForkingMixIn, UnixStreamServer):
    max_children = request_queue_size = 4096  # Snakemake does the scheduling.

    def verify_request(self, request: Any, _: Any) -> bool:
        """The socket has no file, so none is left behind, but neither has it permissions."""
        _, user, _ = struct.unpack("3I", request.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        return user == os.getuid()

    def process_request(self, request: Any, address: Any) -> None:
        _, self._streams, _, _ = socket.recv_fds(request, 1, len(STREAMS))
        try:
            with request.makefile() as lines:
                self._arguments = parse_arguments(json.loads(lines.readline()))
            with suppress(Exception):  # The step will meet the same fault, and report it in its own log.
                _preload(*self._arguments.description["modules"])
            super().process_request(request, address)
        finally:
            for stream in self._streams:
                os.close(stream)

    def finish_request(self, request: Any, _: Any) -> None:
        """This runs in the forked process."""
        self.socket.close()
        for stream, own in zip(self._streams, STREAMS, strict=True):
            os.dup2(stream, own)
        Thread(target=_die_with, args=[request], daemon=True).start()
        status = b"1"
        try:
            run_step(self._arguments)
            status = b"0"
        except SystemExit as error:
            print(error, file=sys.stderr)
        except Exception:
            sys.excepthook(*sys.exc_info())
        sys.stdout.flush()
        request.sendall(status)


def _die_with(connection: socket.socket) -> None:
    connection.recv(1)
    os._exit(1)


@cache
def _preload(*modules: str) -> None:
    gc.disable()
    try:
        for module in modules:
            import_module(f"multirank.{module}")
        if "numba" in sys.modules:
            _warm_numba()
    finally:
        gc.freeze()  # Or each step's collections would copy the shared pages.
        gc.enable()


@cache
def _warm_numba() -> None:
    """Numba loads most of itself at its first call."""
    sys.modules["numba"].njit(lambda: 0)()


if __name__ == "__main__":
    limit_threads(1)
    with suppress(KeyboardInterrupt), _Server("", None) as server:  # type: ignore[arg-type]
        print(server.socket.getsockname()[1:].decode(), flush=True)
        while sys.stdin not in select([sys.stdin, server], [], [])[0]:
            server.handle_request()
            server.collect_children()
