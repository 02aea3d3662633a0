"""The colours of every form. Worse is orange and better is blue, for any eye."""

COLOURS = {
    "ink": "1A2230",
    "muted": "566173",
    "accent": "1B3A66",
    "line": "D9DEE5",
    "soft": "F3F5F8",
    "white": "FFFFFF",
    "warn": "755400",
    "warn_soft": "FDF5DA",
    "worse": "A83C05",
    "better": "155FA8",
    "worse_fill": "E06A22",
    "better_fill": "3585CF",
    "neutral_fill": "A6AFBC",
}
SERIES = ("1B3A66", "14886B", "A94F9B", "967A0B")
OFFICE_FONT = "Arial"  # Or a font of the same widths, on every system.
LEGEND = {"worse": "worse", "better": "better", "unchanged": "neither, or not settled (?)"}


def text_colour(verdict: str) -> str:
    settled = verdict in ("worse", "better")
    return COLOURS[verdict if settled else "muted" if verdict == "inconclusive" else "ink"]


def fill_colour(verdict: str) -> str:
    return COLOURS.get(f"{verdict}_fill", COLOURS["neutral_fill"])
