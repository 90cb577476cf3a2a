"""Results as Markdown. A page takes a table between <!-- bench NAME --> and <!-- end -->."""

import math
import re
from pathlib import Path

from .records import Record, Row, contests, duration, failures

PLACE = re.compile(r"(<!-- bench (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
Cells = dict[str, str]


def table(rows: list[Cells]) -> str:
    """Leaves out the columns that are empty throughout."""
    heads = [h for h in {h: 0 for row in rows for h in row} if any(row.get(h) for row in rows)]
    heads.sort(key=lambda head: head == "Misses")
    lines = [heads, ["---"] * len(heads), *([row.get(h, "") for h in heads] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def factor(lead: float) -> str:
    """Rounded down, so that no loss reads as 1.00."""
    return f"{math.floor(100 * lead) / 100:.2f}×" if lead < 10 else f"{lead:.0f}×"


def contest_cells(row: Row) -> Cells:
    lead = row.lead
    return {
        "Case": f"`{row.case}`",
        "Kryla": "**failed**" if row.failure else duration(row.seconds) if row.seconds else "",
        "Peer": row.peer,
        "Its time": duration(row.peer_seconds) if row.peer_seconds else "",
        "Lead": "" if not lead else f"**{factor(lead)}**" if lead < 1 else factor(lead),
    }


def section_table(record: Record) -> str:
    rows = []
    for row in record.rows:
        cells = contest_cells(row) | {"Target": duration(row.target) if row.target else ""}
        rows.append(cells | row.facts | {"Misses": ", ".join(f"**{m}**" for m in row.missed)})
    caption = "; ".join([record.hardware, ", ".join(record.software), record.date])
    return f"{table(rows)}\n\n<sub>{caption}.</sub>"


def gaps(records: list[Record], count: int | None = None) -> str:
    """No gap is worse than a failure."""
    worst = [*failures(records), *((record, row) for _, record, row in contests(records))][:count]
    return table([{"Section": record.section} | contest_cells(row) for record, row in worst])


def summary(records: list[Record]) -> str:
    leads = [lead for lead, _, _ in contests(records)]
    recorded = sum(row.peer.endswith("recorded") for _, _, row in contests(records))
    timed = [row for record in records for row in record.rows if row.target]
    met = sum(not row.failure and (row.seconds or math.inf) <= (row.target or 0) for row in timed)
    missed = sum(bool(row.missed or row.failure) for record in records for row in record.rows)
    failed = [row for _, row in failures(records)]
    lost = sum(bool(row.topic) for row in failed)
    return (
        f"Of {len(leads) + lost} cases with a peer, Kryla is at least twice as fast in "
        f"{sum(lead >= 2 for lead in leads)}, ahead by less in "
        f"{sum(1 <= lead < 2 for lead in leads)}, and slower in {sum(lead < 1 for lead in leads)}"
        + (f"; it **failed in {lost}**. " if lost else ". ")
        + (f"Of the other cases, **{len(failed) - lost} failed**. " if len(failed) > lost else "")
        + f"In {recorded} cases the peer's time was recorded earlier, not in the same run. "
        f"Kryla meets {met} of {len(timed)} target times, and {missed} cases miss a goal."
    )


def ranking(records: list[Record]) -> str:
    lines = ["\n## All cases, from the worst gap\n", gaps(records), "", summary(records), ""]
    for record in records:
        for row in record.rows:
            if row.failure:
                lines.append(f"FAILED in {record.section}: {row.case}: {row.failure}")
            elif row.missed:
                lines.append(f"Missed in {record.section}: {row.case}: {', '.join(row.missed)}")
    return "\n".join(lines)


def rewrite(docs: Path, records: list[Record]) -> None:
    """A table without saved results stays as it is."""
    texts = {record.section: section_table(record) for record in records}
    texts |= {"summary": summary(records), "gaps": gaps(records, 10)}

    def fill(place: re.Match[str]) -> str:
        return f"{place[1]}{texts[place[2]]}\n{place[3]}" if place[2] in texts else place[0]

    for page in docs.glob("*.md"):
        old = page.read_text("utf-8")
        if (new := PLACE.sub(fill, old)) != old:
            page.write_text(new, "utf-8")
