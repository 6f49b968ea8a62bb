"""A number as its cell's format shows it. openpyxl gives the number and the format, and applies neither."""

import re

EXACT_DIGITS = 15  # a spreadsheet keeps no more

_TOKEN = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[[^\]]*\]|[_*].|(?P<plain>general|.)', re.I)
_PLACEHOLDERS = ("0", "#", "?")


def shown(number: float, number_format: str) -> str:
    """Whole numbers get their padding and fixed text, as in `00000` or `"E-"000`. Others stay plain."""
    plain = f"{number:.{EXACT_DIGITS}G}"
    if not plain.isdecimal():
        return plain
    tokens = _first_section(number_format)
    codes = [text for text, is_code in tokens if is_code]
    if {".", "%", "E", "e"} & set(codes) or not {*_PLACEHOLDERS, "general"} & set(codes):
        return plain

    slots = [code for code in codes if code in _PLACEHOLDERS]
    digits = plain.zfill(len(slots) - slots.index("0")) if "0" in slots else plain
    if "," in codes:
        return f"{int(plain):,}"
    parts = []
    for text, is_code in reversed(tokens):
        if is_code and text in _PLACEHOLDERS:
            slots.pop()
            kept = max(0, len(digits) - 1) if slots else 0  # the first placeholder takes all that is left
            digits, text = digits[:kept], digits[kept:]
        parts.append(plain if is_code and text == "general" else text)
    return "".join(reversed(parts))


def _first_section(number_format: str) -> list[tuple[str, bool]]:
    """The part for positive numbers: each piece of text, and whether it may be a code."""
    tokens = []
    for token in _TOKEN.finditer(number_format):
        if token["plain"] == ";":
            break
        if code := token["plain"]:
            tokens.append((code.lower() if len(code) > 1 else code, True))
        else:
            tokens.append((token["quoted"] or token["escaped"] or "", False))
    return tokens
