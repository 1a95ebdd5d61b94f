"""Numbers in words."""

from truestars.reporting.numbers import Missing, Numbers


class Words:
    """Writes figures to the precision that a scale deserves."""

    def __init__(self, numbers: Numbers) -> None:
        self.decimals = numbers.marks.decimals

    def score(self, value: float) -> str:
        return f"{round(value, self.decimals) + 0:.{self.decimals}f}".replace("-", "−")

    def span(self, ends: tuple[float, float], joint: str = " to ") -> str:
        return joint.join(map(self.score, ends))


def mark(value: float) -> str:
    return f"{value + 0:g}".replace("-", "−")


def whole(numbers: Numbers) -> str:
    """The averages that a single rating can make."""
    scale, gap = numbers.scale, numbers.marks.whole
    if gap == scale.span:
        return f"{mark(scale.low)} or {mark(scale.high)}"
    names = {1: "a whole number", 0.5: "a multiple of ½"} if scale.high % gap == 0 else {}
    return names.get(gap, "a rating level")


def percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly that."""
    rest = min(share, 1 - share)
    if 0 < rest < 0.0005:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < rest < 0.0095 else f"{share:.0%}"


def weight(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def cause(missing: Missing) -> str:
    """The reason, less its advice to choose another method: a report tries them all."""
    kept = [part for part in missing.reason.rstrip(".").split(". ") if "--method" not in part]
    return ". ".join(kept) + "."
