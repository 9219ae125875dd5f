"""Our figures beside the paper's."""

from collections.abc import Callable

import markdown

from .paper import DATA, SCHEMES
from .results import Winner, Winners


def beside(winners: Winners, title: str, figure: str, ours: Callable[[Winner], str], digits: int) -> None:
    def cells(scheme: str) -> list[str]:
        published = (f"{value:.{digits}f}" for value in getattr(SCHEMES[scheme], figure))
        pairs = ((ours(winners[scheme, data]), theirs) for data, theirs in zip(DATA, published))
        return [cell.replace("-", "−") for pair in pairs for cell in pair]

    print(f"### {title}\n")
    header = ["scheme", *(name for data in DATA for name in (data, "paper"))]
    markdown.table(header, ([scheme, *cells(scheme)] for scheme in SCHEMES if cells(scheme)))


def error(winner: Winner) -> str:
    mark = "†" if winner.capped else ""
    return f"{100 * winner.mean('test_error'):.2f} ± {100 * winner.deviation('test_error'):.2f}{mark}"


def likelihood(winner: Winner) -> str:
    forward, reverse = (winner.mean(f"test_{way}log_likelihood") for way in ("", "reverse_"))
    digits = 1 if forward < -50 else 2
    other = f" ({reverse:.{digits}f})" if abs(forward - reverse) > 1 else ""
    return f"{forward:.{digits}f} ± {winner.deviation('test_log_likelihood'):.{digits}f}{other}"


def active(winner: Winner) -> str:
    return f"{winner.mean('test_active_units'):.1f} ± {winner.deviation('test_active_units'):.1f}"


def selected(winner: Winner) -> str:
    names = {"learning-rate": "rate", "lambda": "λ", "max-norm": "norm"}
    settings = (f"{name} {float(winner.runs[0][key]):g}" for key, name in names.items() if winner.runs[0][key])
    capped = f" ({winner.capped} capped)" if winner.capped else ""
    return ", ".join([*settings, f"{winner.mean('epochs_run'):.0f} epochs{capped}"]).replace("e-0", "e-")


def all_tables(winners: Winners) -> None:
    beside(winners, "Table 1: test error, in percent", "error", error, 2)
    beside(winners, "Table 2: test log-likelihood, in nats", "log_likelihood", likelihood, 2)
    beside(winners, "Table 3: active hidden units", "active_units", active, 0)
    print("### What was selected\n")
    markdown.table(["scheme", *DATA], ([scheme, *(selected(winners[scheme, data]) for data in DATA)] for scheme in SCHEMES))
