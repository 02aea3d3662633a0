"""Which code page a text that is not Unicode was saved in.

A report is nearly all ASCII, which leaves a statistical detector too little to go on. So the few
other words are first checked for being spelt as some language spells.
"""

import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

_WESTERN = ("àâçéèêëîïôûùü", "äöüß", "áéíñóúü", "áâãàçéêíóôõú", "àçèéíïòóúüìù", "æøåéäö")
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýžäĺľôŕ", "áéíóöőúüű", "čćđšž", "ăâîşţ")
_DOUBLE_BYTE = ["gb18030", "cp932", "cp949", "cp950"]
_LONGEST_SAMPLE = 2000  # Words.
_TOO_FEW_TO_BE_SURE = 3  # Words.

_NO_BREAK_SPACES = re.compile(rb"(?<![\x80-\xff])\xa0+")
_WORD = re.compile(rb"[@-~\x80-\xff]+")
_RUN = re.compile(rb"[\x80-\xff]{4,}")
_CYRILLIC_WORD = re.compile("[А-ЯЁЄІЇ]?[а-яёєії]+|(?=.*[АЕИОУЫЭЮЯ])[А-ЯЁ]+")
# Signs, and what only looks like a misread Polish letter.
_SIGNS = re.compile(
    r"[\xa0°±§©®™€«»·\u2013\u2014…•\u2019\xb4\xd7²]|µ(?=[a-z]|$)|(?<![a-z])[„¿¡£¥“”]"
    r"|[“”](?!\w)|(?<![a-z])m³|œ(?=[iu])|(?<![a-z]{2})[ºª]"
)
# Where no Western language puts these letters, but misread Central European ones land.
_NOT_WESTERN = re.compile("ñ(?![aeiouáéíóú])|[ìù][a-z]|è(?:[aeouí]|i(?!a))|õ(?:tt|\\b)")
_NOT_CENTRAL = re.compile("[a-z]Š(?![A-Z])")  # The è of cp850, in the middle of a word.


def code_page(data: bytes) -> str:
    words = _words(data)
    if page := _cyrillic(words) or next(_latin(words), "") or _chinese_or_korean(words):
        return page
    sample = b" ".join(words)
    is_alphabetic = len(sample) > 4 * len(b"".join(_RUN.findall(sample)))
    pages = _DOUBLE_BYTE + ["cp1251"] + ["cp1252", "cp1250"] * is_alphabetic
    matches = list(from_bytes(sample, cp_isolation=pages))
    tied = [match for match in matches if match.chaos <= matches[0].chaos]
    if not tied or any("cp1252" in match.could_be_from_charset for match in tied):
        return "cp1252"
    return tied[0].encoding


def doubt(text: str, page: str) -> str:
    """A warning where so few words were not ASCII that they may have been read in a wrong page."""
    words = [] if page.startswith("utf") else _words(text.encode(page, "replace"))
    if not 0 < len(words) <= _TOO_FEW_TO_BE_SURE:
        return ""
    sample = b" ".join(words)
    read = sample.decode(page, "replace")
    readings = {sample.decode(other, "replace") for other in _latin(words)}
    if page == "cp1252" and readings == {read} and not _RUN.search(sample):
        return ""
    shown = ", ".join(f"'{word[:40]}'" for word in read.split())
    return (
        "The file is not Unicode, and has too few accented words to tell its code page for sure. "
        f"If {shown} is misspelt, save the file as UTF-8 and upload it again."
    )


def _words(data: bytes) -> list[bytes]:
    """Those that are not ASCII, once each."""
    # Padding with no-break spaces would pass for double-byte text.
    found = dict.fromkeys(_WORD.findall(_NO_BREAK_SPACES.sub(b" ", data)))
    return [word for word in found if not word.isascii()][:_LONGEST_SAMPLE]


def _cyrillic(words: list[bytes]) -> str:
    """Most of the letters stand in Cyrillic words of two or more, in ordinary case."""
    letters = sum(byte > 127 for word in words for byte in word)
    for page in ("cp1251", "cp866"):
        parts = re.findall(r"[^\W\d_]{2,}", b" ".join(words).decode(page, "replace"))
        if sum(len(part) for part in parts if _CYRILLIC_WORD.fullmatch(part)) > letters * 0.6:
            return page
    return ""


def _latin(words: list[bytes]) -> Iterator[str]:
    """The pages that fit. Western is first, unless it takes several languages to explain."""
    for page, alphabets in (
        ("cp1252", _WESTERN),
        ("cp1250", _CENTRAL),
        ("cp1252", ("".join(_WESTERN) + "ðþýÿ",)),
        ("cp850", _WESTERN),  # What cmd.exe redirects in.
    ):
        written = b" ".join(words).decode(page, "replace")
        text = _SIGNS.sub(" ", written.lower())
        if re.search(r"[^\0-~]{5}|(?<![^ ])[^\0-~]{2,}(?![^ ])", text):
            continue
        if alphabets is _WESTERN and _NOT_WESTERN.search(text):
            continue
        if page == "cp1250" and _NOT_CENTRAL.search(written):
            continue
        letters = {letter for letter in text if not letter.isascii()}
        if any(letters <= set(alphabet) for alphabet in alphabets):
            yield page


def _chinese_or_korean(words: list[bytes]) -> str:
    """They share their byte ranges, but only Korean keeps to the part that holds Hangul."""
    sample = b" ".join(words)
    if not _RUN.search(sample) or "\ufffd" in sample.decode("gb2312", "replace"):
        return ""
    return "cp949" if re.fullmatch("[ -~가-힣]+", sample.decode("euc_kr", "replace")) else "gb18030"
