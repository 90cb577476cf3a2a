"""One dot for each case, at its lead over the peer, and a cross where cases failed."""

from collections import Counter
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from .records import Record, failures
from .tables import factor

WIN, LOSS, GREY = "#1f6fb4", "#d0361f", "#666666"
TICKS = [0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 100, 300, 1000]


def draw(path: Path, records: list[Record]) -> None:
    topics: dict[str, list[float]] = {}
    for row in (row for record in records for row in record.rows):
        if row.topic and (row.lead or row.failure):
            topics.setdefault(row.topic, []).extend([row.lead] if row.lead else [])
    if not topics:
        return
    failed = Counter(row.topic for _, row in failures(records))
    every_lead = [lead for leads in topics.values() for lead in leads]
    least, most = min([0.7, *every_lead]) / 1.3, max([2, *every_lead]) * 1.3
    names = sorted(topics, key=lambda name: name.startswith("CPU"))
    figure = Figure(figsize=(9.5, 1.1 + 0.3 * len(names)), layout="constrained")
    axes = figure.add_subplot(xscale="log", yticks=range(len(names)), yticklabels=names)
    for line, name in enumerate(names):
        leads = topics[name]
        colours = [WIN if lead >= 1 else LOSS for lead in leads]
        axes.scatter(
            leads, [line] * len(leads), s=32, c=colours, alpha=0.65, linewidths=0, zorder=3
        )
        notes = [f"{factor(min(leads))} to {factor(max(leads))}"] if leads else []
        if failed[name]:
            notes.append(f"{failed[name]} failed")
            axes.scatter(least, line, c=LOSS, marker="x", clip_on=False, zorder=3)
        span, colour = ", ".join(notes), LOSS if failed[name] or min(leads) < 1 else GREY
        axes.text(1.01, line, span, color=colour, va="center", transform=axes.get_yaxis_transform())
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
