"""Markdown tables."""
from collections.abc import Iterable, Sequence


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A short row is filled with empty cells."""
    def line(cells: Sequence[str]) -> str:
        filled = [*cells, *[""] * (len(heading) - len(cells))]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in filled) + " |"

    return "\n".join(map(line, [heading, ["---"] * len(heading), *rows]))
