"""Measures the text that a workbook's cells take from its shared strings.

Calamine copies a string for each cell that has it, and ends the process if memory runs out. So
this is counted first, and where the XML is unusual it is counted too high.
"""

import re

import numpy as np

from novikoff.learning.arrays import Integers

_PREFIX = rb"(?:[^\s<>:/]++:)?+"
_ITEM_TAG = re.compile(rb"<(/?)%ssi(?=[\s/>])[^<>]*+" % _PREFIX)
_UNPARSED = re.compile(rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL)
_SHARED_CELL = re.compile(
    rb"""t\s*+=\s*+["']s["'](?:[^<>/]*+(?:(/)>|>\s*+<%sv>([0-9]{1,9})</%sv>\s*+</%sc>))?"""
    % (_PREFIX, _PREFIX, _PREFIX)
)


def string_sizes(part: bytes) -> Integers:
    """Give the bytes of each shared string in a part of the workbook, with its markup.

    >>> string_sizes(b"<sst><si><t>abc</t></si><!-- <si> --><si/></sst>")
    array([11,  0])
    """
    part = _UNPARSED.sub(lambda found: b" " * len(found[0]), part)
    sizes, start = [], None
    for tag in _ITEM_TAG.finditer(part):
        if bool(tag[1]) == (start is None):
            raise ValueError("its shared strings are not closed one by one")
        if start is not None:
            sizes.append(tag.start() - start)
            start = None
        elif tag[0].endswith(b"/"):
            sizes.append(0)
        else:
            start = tag.end()
    return np.array(sizes, np.int64)


def copied_bytes(rows: bytes, sizes: Integers) -> int:
    """Add up the strings of some cells. A cell that is unclear counts as the longest.

    >>> copied_bytes(b'<c t="s"><v>0</v></c><c t="s"/><c t="s"><v>&#48;</v></c>', np.array([1, 20]))
    21
    """
    places = [int(at or len(sizes)) for empty, at in _SHARED_CELL.findall(rows) if not empty]
    return int(np.append(sizes, sizes.max(initial=0)).take(places, mode="clip").sum())
