"""nvidia/HelpSteer, downloaded by `datasets` at a pinned revision."""

import json
import math
import os
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from multirank.study.fetch.transfer import exclusive

SPLITS = ("train", "validation")


def locate(folder: Path) -> list[Path]:
    """The train file, then the validation file if there is one."""
    train, validation = (
        [path for path in (folder / f"{split}.jsonl.gz", folder / f"{split}.jsonl") if path.is_file()][:1]
        for split in SPLITS
    )
    return train + validation if train else []


def download(folder: Path, source: dict[str, Any], network: dict[str, Any]) -> None:
    """Run `hub.py` in a new process, because the Hugging Face libraries read their settings on import."""
    with exclusive(folder), TemporaryDirectory(prefix=".partial-", dir=folder) as cache:
        seconds = str(math.ceil(network["timeout"]))
        settings = {
            "HF_ENDPOINT": source["endpoint"],
            # An empty cache leaves no stale copy to fall back on.
            **dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "HF_DATASETS_CACHE"), cache),
            "HF_HUB_ETAG_TIMEOUT": seconds,
            "HF_HUB_DOWNLOAD_TIMEOUT": seconds,
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_XET": "1",
        }
        failure = Path(cache, "failure.pickle")
        arguments = [str(folder), json.dumps(source), json.dumps(network), str(failure)]
        command = [sys.executable, "-Pm", f"{__package__}.hub", *arguments]
        finished = subprocess.run(command, env=os.environ | settings, check=False)
        if failure.exists() and failure.stat().st_size:
            raise pickle.loads(failure.read_bytes())
        if finished.returncode:
            raise ChildProcessError(f"the download into {folder} ended with status {finished.returncode}")


def manual_route(folder: Path) -> str:
    return (
        "Download train.jsonl.gz and validation.jsonl.gz from "
        f"https://huggingface.co/datasets/nvidia/HelpSteer/tree/main and put both in {folder}."
    )
