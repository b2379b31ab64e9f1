"""Step: download a data set, or record why it cannot be had."""

from importlib import import_module
from pathlib import Path

from multirank.atomic import write_text
from multirank.study.fetch import Unavailable
from multirank.study.job import Job


def run(job: Job) -> None:
    settings = job.settings
    source = import_module(f"multirank.study.fetch.{settings['dataset']}")
    try:
        source.download(Path(settings["folder"]), settings["source"], settings["network"])
        outcome = "downloaded"
    except Unavailable as reason:
        outcome = str(reason)
    print(outcome)
    write_text(job.outputs[0], outcome)
