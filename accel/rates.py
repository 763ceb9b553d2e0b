"""Rates as C sees them: a `Schedule` by its numbers, and any other function by a callback."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ..pure.schedule import Schedule
from .native import Pointer, ffi, lib, remember

SLOTS = 2**18  # for a function's latest answers, so that most steps need no call


def schedule_fields(rate: Callable[[int], float] | None) -> dict[str, Any]:
    """Of a `tm_schedule`. Hold on to them for as long as C uses it."""
    if rate is None or isinstance(rate, Schedule):
        return asdict(rate or Schedule(0))
    return {
        "first": 1.0,  # 0 would mean that the rate always is
        "function": ffi.new_handle(rate),
        "ask": lib.tm_call_rate,
        "answers": ffi.new("tm_answer[]", SLOTS),
        "last_slot": SLOTS - 1,
    }


@ffi.def_extern(error=-1.0, onerror=remember)  # type: ignore[untyped-decorator]
def tm_call_rate(function: Pointer, n: int) -> float:
    return float(ffi.from_handle(function)(n))
