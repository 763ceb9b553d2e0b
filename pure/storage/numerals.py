"""Numbers as people type them: 0.25, 1/4, 25%, 0,25."""

import re

from ..errors import ModelError

GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,500 may be 1500 or 1.5
DATE = re.compile(  # 03/04/2027, 2027-03-04, 4-Mar, Mar-04, 04. Mrz, 3月4日
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b.*|\d\d?[-. ]+[^\W\d]{3,4}\.?([- ]\d+)?"
    r"|[^\W\d]{3}[- ]\d\d?|\d+月\d+日"
)
AS_DATE = "looks like a date, which a spreadsheet makes of a fraction such as 3/4; write 0.75"


def parse_number(text: str, decimal_comma: bool = False) -> float:
    """`decimal_comma` says that a comma is known not to separate thousands."""
    text = text.strip()
    if "," in text and not decimal_comma and GROUPED.fullmatch(text):
        raise ambiguous(text)
    plain = text.replace("−", "-").replace(",", ".")
    try:
        if plain.endswith("%"):
            return float(plain[:-1].rstrip() + "e-2")
        above, slash, below = plain.partition("/")
        return float(above) / float(below) if slash else float(plain)
    except (ValueError, ZeroDivisionError):
        if DATE.fullmatch(text):
            raise ModelError(f"{text[:40]!r} {AS_DATE}") from None
        raise ModelError(f"{text[:40]!r} is not a number such as 0.25, -3 or 1/3") from None


def ambiguous(text: str) -> ModelError:
    whole = re.sub("[.,]", "", text)
    return ModelError(f"{text!r} is ambiguous; write {whole} or, for a decimal, {text}0")
