"""The table as text or as pixels. Both show only what the player sees."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._glyphs import glyph

METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}

Pixels = NDArray[np.uint8]

# Video encoders want both sides divisible by 16.
HEIGHT, WIDTH = 576, 640
CARD_HEIGHT, CARD_WIDTH = 76, 56
MARGIN, PITCH = 13, 62
TABLEAU_TOP = 2 * MARGIN + CARD_HEIGHT
FACE_DOWN_STEP, FACE_UP_STEP = 6, 20

FELT, SLOT, EDGE = (24, 105, 66), (19, 86, 54), (70, 70, 70)
FACE, BACK = (252, 250, 244), (62, 96, 170)
INKS = {"S": (20, 20, 20), "H": (200, 24, 32), "D": (16, 88, 200), "C": (16, 122, 48)}


def checked(mode: str | None) -> str | None:
    if mode is not None and mode not in METADATA["render_modes"]:
        raise ValueError(f"render_mode must be 'ansi', 'rgb_array' or None, not {mode!r}")
    return mode


def render(mode: str | None, view: dict[str, Any]) -> str | Pixels | None:
    if mode is None:
        return None
    return _native.text_of(view) if mode == "ansi" else _draw(view)


def _draw(view: dict[str, Any]) -> Pixels:
    frame = np.full((HEIGHT, WIDTH, 3), FELT, np.uint8)
    for deal in range(view["deals_left"]):
        _put(frame, MARGIN, MARGIN + 12 * deal, _card(None))
    for place, suit in enumerate(view["run_suits"], start=2):
        _put(frame, MARGIN, MARGIN + PITCH * place, _card(f"K{suit}"))
    for column, (hidden, shown) in enumerate(zip(view["face_down"], view["face_up"], strict=True)):
        left, top = MARGIN + PITCH * column, TABLEAU_TOP + FACE_DOWN_STEP * hidden
        frame[TABLEAU_TOP : TABLEAU_TOP + CARD_HEIGHT, left : left + CARD_WIDTH] = SLOT
        for row in range(hidden):
            _put(frame, TABLEAU_TOP + FACE_DOWN_STEP * row, left, _card(None))
        # A long column closes up, so that every frame has one size.
        step = min(FACE_UP_STEP, (HEIGHT - CARD_HEIGHT - top) / max(1, len(shown) - 1))
        for row, card in enumerate(shown):
            _put(frame, top + int(step * row), left, _card(card))
    return frame


def _put(frame: Pixels, top: int, left: int, card: Pixels) -> None:
    frame[top : top + CARD_HEIGHT, left : left + CARD_WIDTH] = card


@cache
def _card(card: str | None) -> Pixels:
    """`None` is a card's back."""
    pixels = np.full((CARD_HEIGHT, CARD_WIDTH, 3), EDGE, np.uint8)
    pixels[1:-1, 1:-1] = FACE
    if card is None:
        pixels[3:-3, 3:-3] = BACK
        return pixels
    rank, suit = card[0], card[1]
    for letter, top, left, scale in [(rank, 4, 5, 2), (suit, 4, 37, 2), (suit, 33, 14, 4)]:
        shape = glyph(letter).repeat(scale, axis=0).repeat(scale, axis=1)
        pixels[top : top + shape.shape[0], left : left + shape.shape[1]][shape] = INKS[suit]
    return pixels
