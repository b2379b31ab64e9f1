"""The process that `helpsteer.download` starts, with the Hugging Face settings in its environment."""

import gzip
import hashlib
import json
import pickle
import sys
from pathlib import Path
from typing import Any

import datasets
import huggingface_hub
from huggingface_hub.utils import httpx

from multirank.atomic import atomic_path
from multirank.study.datasets.helpsteer import SPLITS
from multirank.study.datasets.transfer import Network, Unavailable, check_digest, judging_failures, with_retries


class ImpatientClient(httpx.Client):
    """Bounds every request by our timeout, and fails with errors that the hub's own long retries let pass."""

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        request.extensions["timeout"] = self.timeout.as_dict()
        with judging_failures(huggingface_hub.constants.ENDPOINT):
            response = super().send(request, **options)
            if response.is_server_error or response.status_code in (408, 429):
                response.close()
                raise ConnectionError(f"HTTP {response.status_code} {response.reason_phrase}")
        return response


def save_splits(folder: Path, source: dict[str, Any], network: Network) -> None:
    huggingface_hub.set_client_factory(lambda: ImpatientClient(timeout=network.timeout, follow_redirects=True))
    texts = with_retries(lambda: _fetch_splits(source), source["endpoint"], network)
    for split in reversed(SPLITS):  # train comes last, because a folder with train counts as complete
        with atomic_path(folder / f"{split}.jsonl.gz") as scratch:
            scratch.write_bytes(gzip.compress(texts[split], compresslevel=1, mtime=0))


def _fetch_splits(source: dict[str, Any]) -> dict[str, bytes]:
    """Each split as JSON Lines, checked against the `rows` and `sha256` that `source` gives for it."""
    loaded = datasets.load_dataset(source["repo"], revision=source["revision"])
    texts = {}
    for split in SPLITS:
        rows, what = loaded[split].to_list(), f"the {split} split from {source['endpoint']}"
        expected = source.get("rows", {}).get(split, len(rows))
        if len(rows) != expected:
            raise Unavailable(f"{what} has {len(rows):,} rows instead of {expected:,}")
        texts[split] = "".join(json.dumps(row) + "\n" for row in rows).encode()
        check_digest(hashlib.sha256(texts[split]).hexdigest(), source.get("sha256", {}).get(split), what)
    return texts


def main(folder: str, source: str, network: str, failure: str) -> None:
    try:
        save_splits(Path(folder), json.loads(source), Network(**json.loads(network)))
    except (Unavailable, OSError) as error:
        Path(failure).write_bytes(pickle.dumps(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
