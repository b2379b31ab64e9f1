"""The real download clients against loopback servers, and the search for a user's own files."""

import errno
import gzip
import multiprocessing
import socket
import ssl
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import servers
import trustme

from multirank.study.datasets import banking, helpsteer, mslr
from multirank.study.datasets.transfer import Network, Unavailable, with_retries
from multirank.study.parsing import generate

NETWORK = Network(timeout=30, attempts=2, backoff=0.01)
FETCHERS = {"banking": banking, "mslr": mslr, "helpsteer": helpsteer}
MAIN_FILE = {"banking": "/data.csv", "mslr": "mslr.zip", "helpsteer": "train.jsonl.gz"}


def download(name, folder, source, network=NETWORK):
    """The Hub's libraries read their address on import, so they get a new process, as in the workflow."""
    if name != "helpsteer" and "mirror" not in source:
        return FETCHERS[name].download(folder, source, network)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(FETCHERS[name].download, folder, source, network).result()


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
        download(name, folder, source, network)
    assert "\n" not in str(raised.value)
    assert [path.name for path in folder.iterdir() if path.suffix != ".lock"] == []


@pytest.mark.parametrize("faults", [[], ["502"], ["cut"]], ids=str)
@pytest.mark.parametrize("name", FETCHERS)
def test_a_download_succeeds_at_once_or_on_the_second_attempt(name, faults, server, offer, folder):
    source, expected = offer(name)
    server.faults[MAIN_FILE[name]] = list(faults)
    download(name, folder, source)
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
    assert_unavailable(name, folder, source, cause, replace(NETWORK, timeout=2 if fault == "stall" else 30))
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
    assert_unavailable("helpsteer", folder, source, "complete message body", replace(NETWORK, attempts=1))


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


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_banking_needs_only_one_store_to_trust_the_host(variable, tmp_path, folder, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with servers.serving(context) as server:
        source = server.offer_banking(b"a,y\r\n1,no")
        server.files["/static/public/222/data.csv"] = server.files["/data.csv"]
        assert_unavailable("banking", folder, source, "CERTIFICATE_VERIFY_FAILED")
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv(variable, str(tmp_path / "authority.pem"))
        download("banking", folder, source)
    assert contents(banking.locate(folder)) == [b"a,y\r\n1,no"]


@pytest.mark.parametrize("limited", ["train.jsonl.gz", f"revision/{servers.REVISION}"])
def test_the_hubs_rate_limit_is_waited_out_with_the_users_token(limited, server, offer, folder, tmp_path, monkeypatch):
    source, expected = offer("helpsteer")
    (tmp_path / "token").write_text("made-up")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.delenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", raising=False)
    server.faults[limited] = ["429"]
    download("helpsteer", folder, source)
    assert contents(helpsteer.locate(folder)) == expected and server.tokens == {"Bearer made-up"}
    assert server.limited_until < time.monotonic() and server.refused == 1


def test_after_a_sign_in_page_mslr_comes_from_the_mirror_until_the_real_file_is_there(server, offer, folder, tmp_path):
    source, _ = offer("mslr")
    original = mslr.parse(mslr.locate(tmp_path / "host"), tmp_path / "original.npy", None).table
    source["mirror"] = server.offer_mirror(original, np.load(tmp_path / "original.npy"))
    server.faults["mslr.zip"] = ["html"] * 2
    wrong = source | {"mirror": source["mirror"] | {"documents": dict.fromkeys(["train", "validation", "test"], 7)}}
    assert_unavailable("mslr", folder, wrong, "sign-in page; .* has 120 documents, not 7")
    download("mslr", folder, source)
    copy = mslr.parse(mslr.locate(folder), tmp_path / "copy.npy", None)
    assert copy.edition == "MSLR-WEB10K, a third-party copy"
    pd.testing.assert_frame_equal(copy.table.assign(qid=copy.table["qid"] + 1), original)
    np.testing.assert_array_equal(np.load(tmp_path / "copy.npy"), np.load(tmp_path / "original.npy"))
    touch(folder, ["MSLR-WEB30K.zip"])
    assert mslr.locate(folder) == [folder / "MSLR-WEB30K.zip"]
