"""Where each data set's files are, or why it cannot be run. The Snakefile imports this, so it stays light."""

from importlib import import_module
from pathlib import Path

from platformdirs import user_cache_path

from multirank.study.job import Settings


class Sources:
    def __init__(self, config: Settings, datasets: Settings) -> None:
        self._config, self._datasets = config, datasets

    def download_folder(self, name: str) -> Path:
        """Outside the checkout by default, so that a download outlives it."""
        return Path(self._config["download_dir"] or user_cache_path("multirank") / "downloads").expanduser() / name

    def files(self, name: str) -> list[Path]:
        """The user's files if there are any, else an earlier download's."""
        if own := self._own_file(name):
            return [own] if own.is_file() else []
        locate = import_module(f"multirank.study.fetch.{name}").locate
        return locate(self._folder(name)) or ([] if self.may_generate(name) else locate(self.download_folder(name)))

    def may_generate(self, name: str) -> bool:
        return self._config["generate_missing"] and not self._own_file(name)

    def may_download(self, name: str) -> bool:
        return self._config["download"] and not self._own_file(name)

    def explain(self, name: str, download_failure: str | None) -> str:
        if own := self._own_file(name):
            return f"There is no file {own}. Put it there, or correct datasets.{name}.file in config.yaml."
        cause = f"the download failed ({download_failure.rstrip('.')})" if download_failure else "downloads are off"
        route = import_module(f"multirank.study.fetch.{name}").manual_route(self._folder(name))
        return f"It is not in {self._folder(name)}, and {cause}. {route}"

    def _folder(self, name: str) -> Path:
        return Path(self._config["data_dir"]).expanduser() / name

    def _own_file(self, name: str) -> Path | None:
        file = self._datasets[name].get("file")
        return Path(file).expanduser() if file else None
