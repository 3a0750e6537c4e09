"""Encode a picture as a PNG, with a palette if it can: that is several times faster, and smaller."""

import io
import zlib

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_PALETTE_SIZE = 256
_SHORTEST_FLAT_RUN = 8  # pixels; a colour that never runs so far is only the soft edge of something
_EDGE_PRECISIONS = (0xFFFFFFFF, 0xFCFCFCFC, 0xF8F8F8F8, 0xF0F0F0F0)  # the bits kept of each channel


def encode_png(picture: NDArray[np.uint32]) -> bytes:
    """Takes rows of opaque RGBA. Flat colours stay exact; a soft edge may be off by under 16 parts in 256."""
    file = io.BytesIO()
    image = _with_palette(picture) or Image.frombytes("RGB", picture.shape[::-1], picture.data, "raw", "RGBX")
    image.save(file, "png", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def _with_palette(picture: NDArray[np.uint32]) -> Image.Image | None:
    """Works on runs of one colour, which are far fewer than pixels. Pillow's own quantisers shift colours."""
    pixels = picture.ravel()
    starts = np.append(0, np.flatnonzero(pixels[1:] != pixels[:-1]) + 1)
    lengths = np.diff(starts, append=len(pixels))
    colours, colour_of_run = np.unique(pixels[starts], return_inverse=True)
    is_flat = np.zeros(len(colours), bool)
    is_flat[colour_of_run[lengths >= _SHORTEST_FLAT_RUN]] = True
    for precision in _EDGE_PRECISIONS:
        palette, entry_of_colour = np.unique(_merged(colours, is_flat, precision), return_inverse=True)
        if len(palette) <= _PALETTE_SIZE:
            entries = entry_of_colour.astype(np.uint8)[colour_of_run].repeat(lengths)
            image = Image.frombytes("P", picture.shape[::-1], entries.data)
            image.putpalette(palette.view(np.uint8).reshape(-1, 4)[:, :3].tobytes())
            return image
    return None


def _merged(colours: NDArray[np.uint32], is_flat: NDArray[np.bool_], precision: int) -> NDArray[np.uint32]:
    """Edge colours that are alike at this precision all become the same one of them."""
    _, first, group = np.unique(colours & np.uint32(precision), return_index=True, return_inverse=True)
    return np.where(is_flat, colours, colours[first][group])
