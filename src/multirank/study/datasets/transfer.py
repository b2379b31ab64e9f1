"""What all downloads share: a locked folder, retries, and the verdict on a failure."""

import errno
import os
import re
import shutil
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import urlopen

LONGEST_WAIT = 600  # Seconds.
_DISK_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS}
_NO_ROUTE_ERRORS = {errno.ECONNREFUSED, errno.ENETUNREACH, errno.ENETDOWN, errno.EHOSTUNREACH}


@dataclass(frozen=True)
class Network:
    """Seconds of silence before an attempt fails, the number of attempts, and seconds before the second."""

    timeout: float
    attempts: int
    backoff: float


class Unavailable(Exception):
    """A data set could not be downloaded; the message is the cause, in one line."""


class Interrupted(Unavailable):
    """A failure that another attempt may not meet, once `seconds` have passed."""

    seconds = 0


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keep other downloads out of `folder`, which checkouts share, and clear what a killed one left."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".transfer.lock"):
        for leftover in folder.glob(".partial-*"):
            if leftover.is_dir():
                shutil.rmtree(leftover)
            else:
                leftover.unlink()
        yield


def with_retries[T](action: Callable[[], T], origin: str, network: Network) -> T:
    """Call `action` until it succeeds, fails for good, or has used up its attempts."""
    from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

    def wait(state: Any) -> float:
        return max(wait_exponential(multiplier=network.backoff)(state), state.outcome.exception().seconds)

    @retry(
        retry=retry_if_exception_type(Interrupted),
        stop=stop_after_attempt(network.attempts),
        wait=wait,
        reraise=True,
    )
    def attempt() -> T:
        with judging_failures(origin):
            return action()

    return attempt()


@contextmanager
def judging_failures(origin: str) -> Iterator[None]:
    """Turn any error into an OSError (our disk), Unavailable (no route to the host) or Interrupted."""
    try:
        yield
    except Unavailable:
        raise
    except Exception as error:  # the clients raise anything from KeyError to OSError on a bad answer
        chain = list(_causes(error))
        for cause in chain:
            code = cause.errno if isinstance(cause, OSError) else None
            if code in _DISK_ERRORS:
                raise cause from None
            if code in _NO_ROUTE_ERRORS or isinstance(cause, socket.gaierror):
                raise Unavailable(f"{origin} cannot be reached: {cause}") from error
        # A client's own message can be as vague as "Error connecting to server", so add what caused it.
        messages = dict.fromkeys(f"{type(cause).__name__}: {cause}" for cause in chain[:2])
        detail = " ".join(", after ".join(messages).split())
        failure = Interrupted(f"{origin} did not deliver the data: {detail[:200]}")
        # The Hub's client waits out a rate limit on files, but not on every call of its API.
        headers = (getattr(getattr(cause, "response", None), "headers", {}) for cause in chain)
        if limit := re.search(r"\br=0;t=(\d+)", " ".join(each.get("RateLimit", "") for each in headers)):
            failure.seconds = min(int(limit[1]) + 1, LONGEST_WAIT)
        raise failure from error


def fetch_small_file(url: str, network: Network) -> bytes:
    """Trust both the system's certificates, which hold a company's CA, and certifi's."""
    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for bundle in filter(None, [certifi.where(), os.environ.get("REQUESTS_CA_BUNDLE")]):
        context.load_verify_locations(bundle)

    def attempt() -> bytes:
        with urlopen(url, timeout=network.timeout, context=context) as response:
            return response.read()

    return with_retries(attempt, url, network)


def check_digest(digest: str, accepted: str | list[str] | None, what: str) -> None:
    """Refuse a complete transfer with the wrong content; fetching it again would bring the same."""
    if accepted and digest not in ([accepted] if isinstance(accepted, str) else accepted):
        raise Unavailable(f"{what} has the wrong checksum (sha256 {digest})")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
