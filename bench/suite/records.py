"""What a section measured. A record holds all that the tables and the chart need."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

VERSION = 1


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


@dataclass
class Row:
    case: str
    seconds: float | None = None
    peer: str = ""
    peer_seconds: float | None = None
    topic: str = ""  # its line in the chart; a row without one is no contest
    target: float | None = None  # the most seconds
    facts: dict[str, str] = field(default_factory=dict)  # further columns
    missed: list[str] = field(default_factory=list)  # the goals that it fails
    failure: str = ""  # why it has no result, or a wrong one

    @property
    def lead(self) -> float | None:
        if self.failure or not self.seconds or not self.peer_seconds:
            return None
        return self.peer_seconds / self.seconds

    def expect(self, is_met: bool, goal: str) -> None:
        if not is_met:
            self.missed.append(goal)

    def expect_time(self, target: float) -> None:
        self.target = target
        self.expect(self.seconds is not None and self.seconds <= target, duration(target))

    def expect_lead(self, least: float) -> None:
        self.expect((self.lead or 0) >= least, f"a lead of {least:g}×")

    def expect_time_of_c(self) -> None:
        """Another language or a plug-in may add a tenth to a call of over a millisecond."""
        if self.peer_seconds and self.peer_seconds > 1e-3:
            self.expect((self.lead or 0) >= 1 / 1.1, "within 10% of C")


@dataclass
class Record:
    section: str
    place: int  # among the sections
    hardware: str
    software: list[str]
    date: str
    rows: list[Row] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{self.section}.draft"
        text = json.dumps({"version": VERSION, **asdict(self)}, indent=1, ensure_ascii=False)
        draft.write_text(text + "\n", "utf-8")
        draft.replace(draft.with_suffix(".json"))


def load(path: Path) -> Record:
    saved = json.loads(path.read_text("utf-8"))
    if saved.pop("version", None) != VERSION:
        raise SystemExit(f"{path} is no result of this version of the suite")
    return Record(**saved | {"rows": [Row(**row) for row in saved["rows"]]})


def load_all(folder: Path) -> list[Record]:
    return sorted(map(load, folder.glob("*.json")), key=lambda record: record.place)


def failures(records: list[Record]) -> list[tuple[Record, Row]]:
    return [(record, row) for record in records for row in record.rows if row.failure]


def contests(records: list[Record]) -> list[tuple[float, Record, Row]]:
    """The rows that have a peer, from the smallest lead to the largest."""
    found = [(row.lead, r, row) for r in records for row in r.rows if row.topic and row.lead]
    return sorted(found, key=lambda contest: contest[0])
