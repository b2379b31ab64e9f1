"""Where each data set's files are, how to get them, or why it cannot be run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from multirank.study.datasets import dataset_module
from multirank.study.plan import DataSet


class Sources:
    def __init__(self, config: Mapping[str, Any], datasets: Mapping[str, DataSet]) -> None:
        self._config, self._datasets = config, datasets

    def download_folder(self, name: str) -> Path:
        """Outside the checkout by default, so that a download outlives it."""
        return Path(self._config["download_dir"] or user_cache_path("multirank") / "downloads").expanduser() / name

    def files(self, name: str) -> list[Path]:
        """The user's files if there are any, else an earlier download's."""
        if own := self._own_files(name):
            return own if all(path.is_file() for path in own) else []
        locate = dataset_module(name).locate
        return locate(self._folder(name)) or ([] if self.may_generate(name) else locate(self.download_folder(name)))

    def may_generate(self, name: str) -> bool:
        return self._config["generate_missing"] and not self._own_files(name)

    def may_download(self, name: str) -> bool:
        return self._config["download"] and not self._own_files(name)

    def explain(self, name: str, download_failure: str | None) -> str:
        if absent := [path for path in self._own_files(name) if not path.is_file()]:
            return f"There is no file {absent[0]}. Put it there, or correct datasets.{name} in config.yaml."
        cause = f"the download failed ({download_failure.rstrip('.')})" if download_failure else "downloads are off"
        return (
            f"It is not in {self._folder(name)}, and {cause}. {dataset_module(name).manual_route(self._folder(name))}"
        )

    def _folder(self, name: str) -> Path:
        return Path(self._config["data_dir"]).expanduser() / name

    def _own_files(self, name: str) -> list[Path]:
        dataset = self._datasets[name]
        return [Path(file).expanduser() for file in (dataset.file, dataset.test) if file]
