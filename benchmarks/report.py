"""The tables of `compare.py`."""

from dataclasses import dataclass

from floor import Floor
from jobs import Anneal, Family, Fit, Job, Persist, Train, Transform
from markdown import spread, table, verdict
from rows import Row
from turns import Contender

# For each kind of job: the unit, its number in a second, and the sanity figure with its format.
UNITS = {
    Train: ("µs a step", 1e6, "squared error", ".1f"),
    Persist: ("µs a step", 1e6, "squared error", ".1f"),
    Family: ("µs a step", 1e6, "squared error", ".1f"),
    Anneal: ("µs a temperature", 1e6, "ln Z", ".1f"),
    Transform: ("ms a file", 1e3, "largest error", ".0e"),
    Fit: ("ms a fit", 1e3, "squared error", ".1f"),
}


@dataclass(frozen=True)
class Race:
    row: Row
    job: Job
    # Ours come first.
    contenders: list[Contender]

    def time(self, contender: Contender) -> str:
        if contender.failure:
            return "failed"
        return spread([result.step_seconds for result in contender.best.results], UNITS[type(self.job)][1])

    def ratio(self, contender: Contender) -> float | None:
        ours = self.contenders[0]
        return None if ours.failure or contender.failure else contender.best.step_seconds / ours.best.step_seconds

    def floor(self, floor: Floor, rate: float) -> str:
        return f"{UNITS[type(self.job)][1] * floor.flops / rate:,.0f}"

    def ours(self) -> list[Contender]:
        return [each for each in self.contenders if each.is_ours]

    def fastest_peer(self) -> Contender | None:
        peers = [each for each in self.contenders if not each.is_ours and not each.failure]
        return min(peers, key=lambda peer: peer.best.step_seconds, default=None)


def details(race: Race, floor: Floor, rate: float) -> None:
    unit, scale, sanity, style = UNITS[type(race.job)]
    is_file = isinstance(race.job, Transform)

    def line(contender: Contender) -> list[str]:
        if contender.failure:
            return [contender.name, contender.failure]
        best, ratio = contender.best, race.ratio(contender)
        in_memory = [result.in_memory for result in best.results if result.in_memory]
        last = best.results[-1]
        extent = (spread(in_memory, scale) if in_memory else "") if is_file else f"{last.steps:,}"
        times = f"{ratio:.1f}" if ratio else ""
        return [contender.name, best.name, race.time(contender), times, extent, f"{last.sanity:{style}}"]

    print(f"### {race.row.title}\n")
    header = ["", "best with", unit, "time ÷ ours", "ms in memory alone" if is_file else "steps", sanity]
    table(header, map(line, race.contenders))
    print(f"Target {race.row.target}×. Floor {race.floor(floor, rate)} {unit}: {floor.flops / 1e6:,.1f} MFLOP; {floor.basis}.\n")


def summary(races: list[Race], floors: list[Floor], rate: float) -> None:
    def line(race: Race, floor: Floor) -> list[str]:
        peer, target = race.fastest_peer(), race.row.target
        ratio = race.ratio(peer) if peer else None
        return [
            race.row.title,
            UNITS[type(race.job)][0],
            race.floor(floor, rate),
            *map(race.time, race.ours()),
            f"{peer.name}, {race.time(peer)}" if peer else "",
            f"{ratio:.1f}×" if ratio else "",
            f"{target}×, {verdict(ratio >= target)}" if ratio and target else f"{target}×",
        ]

    print("## Against the fastest peer\n")
    header = ["work", "unit", "floor", *(each.name for each in races[0].ours()), "fastest peer", "ratio", "target"]
    table(header, map(line, races, floors))


def settings(races: list[Race]) -> None:
    def line(race: Race) -> list[str]:
        first = race.contenders[0]
        rest = [first.failure] if first.failure else [first.best.name, f"{first.best.results[-1].sanity:.1f}"]
        return [race.row.title, *map(race.time, race.contenders), *rest]

    print("## Our time under other settings\n")
    names = (f"{each.name}, µs a step" for each in races[0].contenders)
    table(["settings", *names, "best with", "squared error"], map(line, races))
