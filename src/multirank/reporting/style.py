"""One look for every figure, and the parts that figures share."""

import textwrap
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from multirank.atomic import atomic_path
from multirank.objectives import objective_titles

# Okabe and Ito's colours stay apart for colour-blind readers; the markers and dashes do so in grey.
_LOOKS = {"laa": ("#0072B2", "o", "-"), "loa": ("#D55E00", "s", "--"), "maxmin": ("#009E73", "^", ":")}
_FURTHER_LOOKS = [("#CC79A7", "D", "-."), ("#E69F00", "v", "-"), ("#56B4E9", "P", "--"), ("#555555", "*", ":")]


@dataclass(frozen=True)
class Style:
    """`width` is one column's, in inches. With `titles`, a figure carries its caption."""

    width: float = 3.25
    font: str = "DejaVu Sans"
    font_size: float = 7
    titles: bool = False

    @property
    def page_width(self) -> float:
        return 2 * self.width + 0.25

    def applied(self) -> Any:
        """A context in which to draw and to save."""
        font_manager.findfont(font_manager.FontProperties(family=[self.font]), fallback_to_default=False)
        settings: Any = {
            "axes.grid": True,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": "medium",
            "axes.axisbelow": True,
            "figure.constrained_layout.use": True,
            "figure.titlesize": "medium",
            "figure.labelsize": "medium",
            "font.family": [self.font, "DejaVu Sans"],
            "font.size": self.font_size,
            "grid.color": "0.92",
            "legend.frameon": False,
            "lines.linewidth": 1.1,
            "lines.markersize": 3,
            "pdf.fonttype": 42,
            "savefig.dpi": 220,
            "text.parse_math": False,  # A label named "$x$" stays text.
        }
        return matplotlib.rc_context(settings)

    def save(self, figure: Figure, caption: str, paths: Sequence[str | Path], data: str = "") -> None:
        """`data` names the rows in small print, so that a sample never passes for the whole."""
        with self.applied():
            note = textwrap.fill(data, int(figure.get_figwidth() * 140 / self.font_size))
            if note and not self.titles and figure.legends:
                figure.legends[0].set_title(note, font_manager.FontProperties(size="small"))
            elif note and not self.titles:
                figure.supxlabel(note, fontsize="small")
            if self.titles:
                figure.suptitle(textwrap.fill(caption, int(figure.get_figwidth() * 118 / self.font_size)))
            find_fonts(figure)
            for path in paths:
                undated = {"CreationDate": None} if Path(path).suffix == ".pdf" else {"Software": None}
                with atomic_path(path) as scratch:
                    figure.savefig(scratch, metadata=undated | {"Title": caption})


def find_fonts(figure: Figure) -> None:
    """Add installed fonts for any letters that the figure's own font lacks, or say what to install."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    lacking = {ord(letter) for text in texts for letter in text.get_text() if not letter.isspace()}
    lacking -= font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap().keys()
    for path in sorted(font_manager.findSystemFonts()) if lacking else ():
        with suppress(RuntimeError, OSError, NotImplementedError):  # Such as a font of bitmaps.
            if lacking & (font := font_manager.get_font(path)).get_charmap().keys():
                font_manager.fontManager.addfont(path)
                lacking -= font.get_charmap().keys()
                for text in texts:
                    text.set_fontfamily([*text.get_fontfamily(), font.family_name])
    if lacking:
        advice = "Install a font with that script, such as Noto (Debian: fonts-noto-core or fonts-noto-cjk)"
        warnings.warn(f"No installed font can draw {chr(min(lacking))!r}. {advice}", stacklevel=2)
        warnings.filterwarnings("ignore", "Glyph .* missing from")


def looks(titles: dict[str, str] | None = None) -> dict[str, dict[str, Any]]:
    """How each registered objective is drawn, and each further one in `titles`."""
    further, found = cycle(_FURTHER_LOOKS), {}
    for name, title in (objective_titles() | (titles or {})).items():
        colour, marker, line = _LOOKS.get(name) or next(further)
        found[name] = {"label": title, "color": colour, "marker": marker, "linestyle": line}
    return found


def metric_title(metric: str) -> str:
    return {"diff_auc": "Diff", "min_auc": "Min AUC"}.get(metric) or f"AUC, {metric.removeprefix('auc_')}"


def draw_objectives(
    axes: Axes, numbers: pd.DataFrame, x: str, metric: str, titles: dict[str, str] | None = None, **overrides: Any
) -> None:
    """A line for each objective, with its 95% band if the table has one."""
    for objective, look in looks(titles).items():
        own = numbers[numbers["objective"] == objective].sort_values(x)
        if own.empty:
            continue
        axes.plot(own[x], own[metric], **look | overrides)
        if f"ci_low_{metric}" in own:
            band = own[f"ci_low_{metric}"], own[f"ci_high_{metric}"]
            axes.fill_between(own[x], *band, color=look["color"], alpha=0.15, linewidth=0)


def use_log_axis(axes: Axes, base: int = 10) -> None:
    """With plain numbers, as the default tick labels need the math text that our style turns off."""
    axes.set_xscale("log", base=base)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter("")


def add_legend(figure: Figure, columns: int = 6) -> None:
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)
