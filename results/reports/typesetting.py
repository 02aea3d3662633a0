"""Typst, for a child process: it never gives back the memory that a document took.

People's text reaches it only as JSON data, never as markup.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:  # The functions import it, so that the process that names them does not.
    import typst

_SANS = ("Inter", "Segoe UI", "Helvetica Neue", "Arial", "Liberation Sans", "Noto Sans")
_FALLBACKS = ("DejaVu Sans", "Noto Sans CJK SC", "Microsoft YaHei", "Libertinus Serif")
_PREVIEW_PPI = 170


def typeset(
    template: Path,
    report: str,
    style: dict[str, Any],
    output: Literal["pdf", "png"],
    system_fonts: bool,
) -> tuple[bytes, bool]:
    """The document, and whether it needed the style's warning of a missing font."""
    import typst

    fonts = typst.Fonts(include_system_fonts=system_fonts)
    installed = set(fonts.families())
    lacking = not _has_glyphs(unusual_characters(report), fonts)
    style = style | {
        "fonts": [family for family in (*_SANS, *_FALLBACKS) if family in installed],
        "warning": style["warning"] * lacking,
    }
    inputs = {"report": report, "style": json.dumps(style)}
    compiler = typst.Compiler(template, font_paths=fonts, sys_inputs=inputs)
    content = compiler.compile(format=output, ppi=_PREVIEW_PPI)
    assert isinstance(content, bytes)
    return content, lacking


def unusual_characters(text: str) -> str:
    return " ".join(sorted(each for each in set(text) if not each.isascii() and each.isprintable()))


def has_glyphs(characters: str, system_fonts: bool) -> bool:
    import typst

    return _has_glyphs(characters, typst.Fonts(include_system_fonts=system_fonts))


def _has_glyphs(characters: str, fonts: "typst.Fonts") -> bool:
    """Typst draws a box for a missing glyph without a word, except that PDF/A forbids it."""
    import typst

    source = b"#set document(date: datetime(year: 2000, month: 1, day: 1))\n#sys.inputs.text"
    compiler = typst.Compiler(source, font_paths=fonts, sys_inputs={"text": characters})
    try:
        compiler.compile(pdf_standards="a-2b")
    except typst.TypstError as error:
        return "could not be displayed" not in str(error)
    return True
