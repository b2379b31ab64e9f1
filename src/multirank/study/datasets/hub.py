"""Load a data set from the Hugging Face Hub, with `datasets`."""

import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from multirank.study.datasets.transfer import Network, Unavailable, judging_failures, with_retries


@contextmanager
def loaded_from_hub(source: Mapping[str, Any], network: Network, folder: Path) -> Iterator[Any]:
    """The splits of `source["repo"]`, checked against its `rows`. They are on disk in `folder` until the block ends.

    The libraries read their address once, on import, so one process can use only one `endpoint`.
    """
    seconds = str(math.ceil(network.timeout))
    os.environ.update(HF_HUB_ETAG_TIMEOUT=seconds, HF_HUB_DOWNLOAD_TIMEOUT=seconds, HF_HUB_DISABLE_XET="1")
    os.environ.update(HF_UPDATE_DOWNLOAD_COUNTS="0", HF_HUB_DISABLE_TELEMETRY="1")
    os.environ.update({"HF_ENDPOINT": source["endpoint"]} if source.get("endpoint") else {})
    with TemporaryDirectory(prefix=".partial-", dir=folder) as cache:
        # An empty cache leaves no stale copy to fall back on. HF_HOME stays, as the user's token is there.
        os.environ.update(HF_HUB_CACHE=cache, HF_DATASETS_CACHE=cache)
        import datasets
        import huggingface_hub
        from huggingface_hub.utils import httpx

        origin = huggingface_hub.constants.ENDPOINT
        if origin != (source.get("endpoint") or origin).rstrip("/"):
            raise RuntimeError(f"This process already uses the Hub at {origin}")

        class Client(httpx.Client):
            """Keeps to our timeout and our retries, but leaves a rate limit to the Hub's client, which waits it out."""

            def send(self, request: Any, **options: Any) -> Any:
                request.extensions["timeout"] = self.timeout.as_dict()
                with judging_failures(origin):
                    response = super().send(request, **options)
                    if response.is_server_error or response.status_code == 408:
                        response.close()
                        raise ConnectionError(f"HTTP {response.status_code} {response.reason_phrase}")
                return response

        huggingface_hub.set_client_factory(lambda: Client(timeout=network.timeout, follow_redirects=True))
        datasets.config.USE_PARQUET_EXPORT = False  # Or it would ask a second host.
        splits = with_retries(
            lambda: datasets.load_dataset(source["repo"], revision=source["revision"]), origin, network
        )
        for split, expected in source.get("rows", {}).items():
            if split not in splits:
                raise Unavailable(f"{source['repo']} at {origin} has no {split} split")
            if (rows := len(splits[split])) != expected:
                raise Unavailable(f"the {split} split from {origin} has {rows:,} rows instead of {expected:,}")
        yield splits
