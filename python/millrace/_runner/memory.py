"""Lays out a server's memory so that a fork of it costs little."""

from __future__ import annotations

import ctypes
import gc
import sys

MADV_COLLAPSE = 25


def prepare_to_fork() -> None:
    # A collection in a fork would otherwise touch, and so copy, every page.
    gc.freeze()
    if sys.platform == "linux":
        _use_huge_pages()


def _use_huge_pages() -> None:
    """A fork takes time for each page, whatever its size. An older kernel refuses, which does no harm."""
    advise = ctypes.CDLL(None).madvise
    advise.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
    with open("/proc/self/maps", "rb") as regions:
        for span, rights, _, _, _, *name in [line.split() for line in regions]:
            if rights == b"rw-p" and name in ([], [b"[heap]"]):
                start, end = (int(address, 16) for address in span.split(b"-"))
                advise(start, end - start, MADV_COLLAPSE)
