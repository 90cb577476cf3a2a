"""One dot for each case, at its lead over the peer."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from .records import Record
from .tables import factor

WIN, LOSS, GREY = "#1f6fb4", "#d0361f", "#666666"
TICKS = [0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 100, 300, 1000]


def draw(path: Path, records: list[Record]) -> None:
    topics: dict[str, list[float]] = {}
    for row in (row for record in records for row in record.rows):
        if row.topic and row.lead:
            topics.setdefault(row.topic, []).append(row.lead)
    if not topics:
        return
    names = sorted(topics, key=lambda name: name.startswith("CPU"))
    figure = Figure(figsize=(9.5, 1.1 + 0.3 * len(names)), layout="constrained")
    axes = figure.add_subplot(xscale="log", yticks=range(len(names)), yticklabels=names)
    for line, leads in enumerate(topics[name] for name in names):
        colours = [WIN if lead >= 1 else LOSS for lead in leads]
        axes.scatter(
            leads, [line] * len(leads), s=32, c=colours, alpha=0.65, linewidths=0, zorder=3
        )
        span = f"{factor(min(leads))} to {factor(max(leads))}"
        colour = GREY if min(leads) >= 1 else LOSS
        axes.text(1.01, line, span, color=colour, va="center", transform=axes.get_yaxis_transform())
    least = min(0.7, *map(min, topics.values())) / 1.3
    most = max(2, *map(max, topics.values())) * 1.3
    axes.set_xticks(TICKS, [f"{tick:g}×" for tick in TICKS])
    axes.minorticks_off()
    axes.set(xlim=(least, most), ylim=(len(names) - 0.4, -0.6))
    axes.axvspan(least, 1, color=LOSS, alpha=0.07, linewidth=0)
    axes.axvline(1, color=GREY, linewidth=1)
    axes.grid(color="#e8e8e8")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_xlabel("The peer's time over Kryla's. Each dot is a case; red ones are slower.")
    with mpl.rc_context({"svg.hashsalt": "kryla"}):  # the same results give the same file
        figure.savefig(path, metadata={"Date": None, "Creator": None})
