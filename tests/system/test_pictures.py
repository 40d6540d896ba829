"""Each kind of PNG, JPEG and BMP file gives the pixels that Pillow finds in it."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from harness import NET, infer, refused, write

WIDTH, HEIGHT = 13, 9
NOISE = np.random.default_rng(5).integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8)


def seen(path):
    net = write("net.prototxt", f"layer {{ input_height: {HEIGHT} input_width: {WIDTH} "
                                "num_inputs: 3 pool { dim: 1 } } "
                                "default_precision { integer_bits: 2 fractional_bits: 14 }")
    return np.rint(infer(net, "--input", path).outputs[0] * 255)


def on_black(rgba):
    rgba = np.array(rgba, float)
    return np.rint(rgba[..., :3] * rgba[..., 3:] / 255)


@pytest.mark.parametrize("kind, mode, options", [
    *[("png", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
    ("png", "P", dict(bits=2)), ("png", "L", dict(transparency=int(NOISE[0, 0, 0]))),
    *[("jpeg", mode, {}) for mode in ("L", "RGB", "CMYK")],
    *[("jpeg", "RGB", dict(subsampling=chroma)) for chroma in ("4:4:4", "4:2:2")],
    ("jpeg", "RGB", dict(progressive=True)),
    *[("bmp", mode, {}) for mode in ("1", "L", "P", "RGB")]])
def test_what_pillow_writes(kind, mode, options):
    Image.fromarray(NOISE).convert(mode).save("picture", kind, **options)
    expected = on_black(Image.open("picture").convert("RGBA"))
    assert np.abs(seen("picture") - expected).max() <= (mode == "CMYK")


def bmp(rows, bits, header_bytes=40, masks=(), palette=b"", top_down=False):
    if header_bytes == 12:
        header = struct.pack("<I4H", 12, WIDTH, HEIGHT, 1, bits)
    else:
        header = struct.pack(f"<Iii2HI20x{len(masks)}I", header_bytes, WIDTH,
                             -HEIGHT if top_down else HEIGHT, 1, bits, 3 if masks else 0, *masks)
    header = header.ljust(header_bytes, b"\0") + palette
    pixels = b"".join(row.tobytes() + bytes(-row.nbytes % 4)
                      for row in (rows if top_down else rows[::-1]))
    return write("picture", b"BM" + struct.pack("<I4xI", 0, 14 + len(header)) + header + pixels)


def test_bmp_files_that_pillow_does_not_write():
    rgb, bgr = NOISE[..., :3], NOISE[..., 2::-1]
    assert np.array_equal(seen(bmp(bgr, 24, top_down=True)), rgb)
    assert np.array_equal(seen(bmp(bgr, 24, 12)), rgb)
    assert np.array_equal(seen(bmp(NOISE[..., [2, 1, 0, 3]], 32)), on_black(NOISE))
    assert np.array_equal(seen(bmp(np.dstack([bgr, 0 * NOISE[..., 3]]), 32)), rgb)
    masks = (0xff, 0xff00, 0xff0000, 0xff000000)
    assert np.array_equal(seen(bmp(NOISE, 32, 124, masks)), on_black(NOISE))
    for green_bits, masks in ((5, ()), (6, (0xf800, 0x7e0, 0x1f))):
        full = np.array([31, (1 << green_bits) - 1, 31])
        levels = rgb & full
        words = (levels << [5 + green_bits, 5, 0]).sum(2).astype("<u2")
        assert np.abs(seen(bmp(words, 16, masks=masks)) - levels * 255 / full).max() < 1
    colours = NOISE.reshape(-1, 4)[:16, :3]
    indices = np.pad(NOISE[..., 0] % 16, ((0, 0), (0, 1)))
    packed = indices[:, ::2] << 4 | indices[:, 1::2]
    assert np.array_equal(seen(bmp(packed, 4, 12, palette=colours[:, ::-1].tobytes())),
                          colours[indices[:, :WIDTH]])
    assert "outside its palette" in refused("infer", NET, "--input", bmp(packed, 4))


def test_an_interlaced_png_with_a_gamma_and_wrong_checksums():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + bytes(4)

    passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2),
              (1, 2, 0, 1)]
    rows = [row for y, dy, x, dx in passes for row in NOISE[y::dy, x::dx, :3]]
    write("picture", b"\x89PNG\r\n\x1a\n" + b"".join([
        chunk(b"IHDR", struct.pack(">II5B", WIDTH, HEIGHT, 8, 2, 0, 0, 1)),
        chunk(b"gAMA", struct.pack(">I", 100000)),
        chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))),
        chunk(b"IEND", b"")]))
    assert np.array_equal(seen("picture"), NOISE[..., :3])


def test_a_jpeg_file_with_spare_bytes_opens_but_not_one_that_lacks_pixels():
    Image.fromarray(NOISE[..., :3]).save("whole", "jpeg")
    whole = Path("whole").read_bytes()
    assert np.array_equal(seen(write("spare", whole[:-2] + bytes(20) + whole[-2:])), seen("whole"))
    cut = write("cut", whole[:-40] + whole[-2:])
    assert "premature end of data" in refused("infer", NET, "--input", cut)
