"""The real download clients against loopback servers, and the search for a user's own files."""

import errno
import gzip
import socket
import subprocess
import sys

import pytest
import servers

from multirank.study.datasets.transfer import with_retries
from multirank.study.fetch import Unavailable, banking, helpsteer, mslr
from multirank.study.parsing import generate

NETWORK = {"timeout": 30, "attempts": 2, "backoff": 0.01}
FETCHERS = {"banking": banking, "mslr": mslr, "helpsteer": helpsteer}
MAIN_FILE = {"banking": "data.csv", "mslr": "mslr.zip", "helpsteer": "train.jsonl.gz"}


def contents(files):
    return [gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files]


@pytest.fixture
def server():
    with servers.serving() as running:
        yield running


@pytest.fixture
def offer(server, tmp_path):
    """Serve a generated data set; return its `source` and the contents that a download should give."""

    def offer(name):
        generate(name, tmp_path / "host", 200)
        files = FETCHERS[name].locate(tmp_path / "host")
        if name == "helpsteer":
            return server.offer_helpsteer({file.name: file.read_bytes() for file in files}), contents(files)
        return getattr(server, f"offer_{name}")(files[0].read_bytes()), contents(files)

    return offer


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "downloads"


def assert_unavailable(name, folder, source, cause, network=NETWORK):
    with pytest.raises(Unavailable, match=cause) as raised:
        FETCHERS[name].download(folder, source, network)
    assert "\n" not in str(raised.value)
    assert [path.name for path in folder.iterdir() if path.suffix != ".lock"] == []


@pytest.mark.parametrize("faults", [[], ["502"], ["cut"]], ids=str)
@pytest.mark.parametrize("name", FETCHERS)
def test_a_download_succeeds_at_once_or_on_the_second_attempt(name, faults, server, offer, folder):
    source, expected = offer(name)
    server.faults[MAIN_FILE[name]] = list(faults)
    FETCHERS[name].download(folder, source, NETWORK)
    assert contents(FETCHERS[name].locate(folder)) == expected
    assert server.count(MAIN_FILE[name]) == len(faults) + 1


@pytest.mark.parametrize(
    ("name", "path", "fault", "cause", "requests"),
    [
        ("banking", "/api/dataset", "502", "502", 2),
        ("banking", "/api/dataset", "html", "did not deliver", 2),
        ("banking", "data.csv", "stall", "timed out", 2),
        ("banking", "data.csv", "cut", "IncompleteRead", 2),
        ("banking", "data.csv", "html", "did not deliver", 2),
        ("mslr", "mslr.zip", "502", "502", 2),
        ("mslr", "mslr.zip", "stall", "timed out", 2),
        ("mslr", "mslr.zip", "cut", "IncompleteRead", 2),
        ("mslr", "mslr.zip", "html", "sign-in page", 1),
        ("helpsteer", f"tree/{servers.REVISION}", "stall", "timed out", 2),
        ("helpsteer", "train.jsonl.gz", "502", "502", 2),
        ("helpsteer", "train.jsonl.gz", "stall", "timed out", 2),
        ("helpsteer", "train.jsonl.gz", "html", "did not deliver", 2),
    ],
)
def test_a_lasting_fault_leaves_nothing_behind(name, path, fault, cause, requests, server, offer, folder):
    source, _ = offer(name)
    server.faults[path] = [fault] * 20
    assert_unavailable(name, folder, source, cause, NETWORK | ({"timeout": 2} if fault == "stall" else {}))
    assert server.count(path) == requests


@pytest.mark.parametrize(
    ("name", "wrong"), [("banking", "0" * 64), ("mslr", ["0" * 64]), ("helpsteer", {"validation": "0" * 64})]
)
def test_a_wrong_checksum_is_refused_without_a_second_transfer(name, wrong, server, offer, folder):
    source, _ = offer(name)
    assert_unavailable(name, folder, source | {"sha256": wrong}, "wrong checksum")
    assert server.count(MAIN_FILE[name]) == 1


def test_helpsteer_gives_up_on_a_transfer_that_is_always_cut(server, offer, folder):
    source, _ = offer("helpsteer")
    server.faults["train.jsonl.gz"] = ["cut"] * 20  # the hub's client tries to resume several times
    assert_unavailable("helpsteer", folder, source, "complete message body", NETWORK | {"attempts": 1})


def test_helpsteer_checks_the_rows_of_each_split(offer, folder):
    source, (train, _) = offer("helpsteer")
    known = {"sha256": {"train": servers.sha256(train)}, "rows": {"train": 188, "validation": 13}}
    assert_unavailable("helpsteer", folder, source | known, "validation split .* has 12 rows instead of 13")


@pytest.mark.parametrize("name", FETCHERS)
def test_a_refused_connection_is_final(name, folder):
    with servers.refusing() as url:
        source = {"api_url": url, "id": 222, "urls": [url], "sha256": []}
        source |= {"endpoint": url, "repo": servers.REPO, "revision": servers.REVISION}
        assert_unavailable(name, folder, source, "cannot be reached")


@pytest.mark.parametrize(
    ("cause", "verdict"),
    [
        (socket.gaierror(socket.EAI_AGAIN, "no name server"), Unavailable),
        (OSError(errno.ENETUNREACH, "no route"), Unavailable),
        (OSError(errno.ENOSPC, "disk full"), OSError),
    ],
)
def test_no_network_and_a_full_disk_are_not_retried(cause, verdict):
    calls = []

    def fail():
        calls.append(None)
        raise RuntimeError("wrapped by a client") from cause

    with pytest.raises(verdict, match=cause.strerror):
        with_retries(fail, "the host", NETWORK)
    assert len(calls) == 1


def test_mslr_moves_on_to_the_next_address_and_clears_a_killed_download(server, offer, folder):
    source, expected = offer("mslr")
    folder.mkdir()
    (folder / ".partial-1-MSLR.zip").write_bytes(b"PK")
    mslr.download(folder, source | {"urls": [f"{server.url}/gone.zip", *source["urls"]]}, NETWORK)
    assert contents(folder.glob("*.zip")) == expected


def fold(prefix):
    return [f"{prefix}/{name}" for name in mslr.FOLD_FILES]


def touch(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize(
    ("fetcher", "wanted", "others"),
    [
        (banking, [], ["bank.csv", ".partial-1-data.csv"]),
        (banking, ["bank+marketing.zip"], []),
        (banking, ["data.csv"], ["bank.zip"]),
        (mslr, [], []),
        (mslr, [], [".partial-1-MSLR.zip"]),
        (mslr, ["sample.zip"], ["._sample.zip"]),
        (mslr, ["MSLR-WEB30K.zip"], ["MSLR-WEB10K.zip", "a.zip", "b.zip"]),
        (mslr, fold("MSLR-WEB30K/Fold1"), ["MSLR-WEB10K.zip"]),
        (mslr, fold("Fold1"), ["sample.zip"]),
        (helpsteer, [], ["validation.jsonl.gz", ".partial-1-train.jsonl.gz"]),
        (helpsteer, ["train.jsonl"], []),
        (helpsteer, ["train.jsonl.gz", "validation.jsonl"], ["train.jsonl"]),
    ],
)
def test_locate(fetcher, wanted, others, folder):
    touch(folder, wanted + others)
    assert fetcher.locate(folder) == [folder / name for name in wanted]


@pytest.mark.parametrize(
    ("names", "message"), [(["a.zip", "b.zip"], r"a\.zip, b\.zip"), (fold("Fold1")[::2], r"lacks vali\.txt")]
)
def test_an_unclear_mslr_folder_is_an_error(names, message, folder):
    touch(folder, names)
    with pytest.raises(ValueError, match=message):
        mslr.locate(folder)


@pytest.mark.parametrize(
    ("fetcher", "name"),
    [(banking, "bank+marketing.zip"), (mslr, "MSLR-WEB30K.zip"), (helpsteer, "train.jsonl.gz")],
)
def test_the_manual_route_names_a_file_that_is_then_found(fetcher, name, folder):
    assert name in fetcher.manual_route(folder) and str(folder) in fetcher.manual_route(folder)
    touch(folder, [name])
    assert fetcher.locate(folder) == [folder / name]


def test_the_fetchers_import_only_the_standard_library():
    code = (
        "import sys; before = set(sys.modules);"
        "from multirank.study.datasets import banking, helpsteer, mslr;"
        "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{'multirank'}"
