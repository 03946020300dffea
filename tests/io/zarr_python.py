"""Limpid opens what zarr-python (2 or 3) writes, and zarr-python opens what Limpid writes.

Usage: python zarr_python.py LIMPID
"""

import itertools
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numcodecs
import numpy as np
import zarr

LIMPID = sys.argv.pop(1)
HAS_V3 = zarr.__version__.startswith("3")
AS_V2 = {"zarr_format": 2} if HAS_V3 else {}
TYPES = {"t": "time", "c": "channel"}


def noise(shape: tuple[int, ...], dtype: str) -> np.ndarray:
    random = np.random.default_rng(1)
    if np.dtype(dtype).kind == "f":
        return random.normal(0, 100, shape).astype(dtype)
    limits = np.iinfo(np.dtype(dtype).newbyteorder("="))
    return random.integers(limits.min, limits.max, shape, endpoint=True).astype(dtype)


def as_tczyx(data: np.ndarray, axes: str) -> np.ndarray:
    absent = "".join(axis for axis in "tczyx" if axis not in axes)
    data = data.reshape(data.shape + (1,) * len(absent))
    return data.transpose([(axes + absent).index(axis) for axis in "tczyx"])


def multiscales(axes: str) -> list[dict]:
    steps = {"t": 500, "c": 1, "z": 300, "y": 120, "x": 100}
    units = {"t": {"unit": "millisecond"}, "c": {}}
    scale = {"type": "scale", "scale": [steps[axis] for axis in axes]}
    datasets = [{"path": "0", "coordinateTransformations": [scale]}]
    described = [
        {"name": axis, "type": TYPES.get(axis, "space"), **units.get(axis, {"unit": "nanometer"})}
        for axis in axes
    ]
    return [{"axes": described, "datasets": datasets}]


def mean_of_neighbours(data: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    data = data.astype(np.float64)
    for axis in axes:
        first = np.arange(0, data.shape[axis], 2)
        second = np.minimum(first + 1, data.shape[axis] - 1)
        data = (data.take(first, axis) + data.take(second, axis)) / 2
    return data


class Exchange(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.source = Path(folder.name, "in.zarr")
        self.output = Path(folder.name, "out.ome.zarr")

    def limpid(self, *words: object, status: int = 0) -> str:
        run = subprocess.run([LIMPID, *map(str, words)], capture_output=True, encoding="utf-8")
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stdout if status == 0 else run.stderr

    def convert(self, *flags: object) -> zarr.Group:
        self.limpid("convert", self.source, "-o", self.output, "--overwrite", *flags)
        return zarr.open_group(str(self.output), mode="r")

    def write_v2(self, data: np.ndarray, axes: str, **options: object) -> None:
        group = zarr.open_group(str(self.source), mode="w", **AS_V2)
        group.attrs["multiscales"] = multiscales(axes)
        store = str(self.source / "0")
        options = {"shape": data.shape, "dtype": data.dtype, **AS_V2, **options}
        array = zarr.open_array(store, mode="w", **options)
        array[...] = data

    def write_v3(self, data: np.ndarray, axes: str, **options: object) -> None:
        group = zarr.open_group(str(self.source), mode="w")
        group.attrs["ome"] = {"version": "0.5", "multiscales": multiscales(axes)}
        array = group.create_array("0", shape=data.shape, dtype=data.dtype, **options)
        array[...] = data

    def assert_read_as(self, data: np.ndarray, axes: str) -> None:
        np.testing.assert_array_equal(self.convert()["0"][...], as_tczyx(data, axes))

    def test_every_type_and_byte_order(self) -> None:
        for order, code in itertools.product("<>", "u1 i1 u2 i2 u4 i4 f2 f4 f8".split()):
            with self.subTest(order + code):
                data = noise((5, 13, 17), order + code)
                self.write_v2(data, "zyx", chunks=(2, 8, 7))
                self.assert_read_as(data, "zyx")

    def test_v2_codecs_orders_and_keys(self) -> None:
        blosc = [numcodecs.Blosc(name, 3, 2) for name in ("lz4", "zstd", "zlib", "blosclz")]
        others = [None, numcodecs.Zstd(), numcodecs.GZip(), numcodecs.Zlib()]
        data = noise((2, 3, 5, 13, 17), "u2") // 256
        for codec, (order, keys) in itertools.product(blosc + others, ("C.", "F/")):
            with self.subTest(codec=codec, order=order):
                layout = {"order": order, "dimension_separator": keys, "chunks": (2, 2, 3, 8, 9)}
                self.write_v2(data, "tczyx", compressor=codec, **layout)
                self.assert_read_as(data, "tczyx")

    def test_axes_in_any_order(self) -> None:
        for axes in ("yx", "xy", "cyx", "tyx", "zcyx", "zyxc", "xyzct", "ctzyx"):
            with self.subTest(axes):
                data = noise((3, 4, 5, 6, 7)[: len(axes)], "f4")
                self.write_v2(data, axes, chunks=(2, 3, 2, 4, 4)[: len(axes)])
                self.assert_read_as(data, axes)

    def test_one_channel_of_a_large_blosc_chunk(self) -> None:
        data = noise((3, 6, 300, 310), "u2") // 16
        self.write_v2(data, "czyx", chunks=data.shape, compressor=numcodecs.Blosc())
        self.assert_read_as(data, "czyx")

    def test_unwritten_chunks_are_the_fill_value(self) -> None:
        for dtype, fill in (("u2", 7), ("f4", np.nan), ("f8", -np.inf), ("i1", -3), ("f2", 1.5)):
            with self.subTest(dtype):
                data = np.full((4, 8, 8), fill, dtype)
                data[:2, :4] = 1
                self.write_v2(data, "zyx", chunks=(2, 4, 4), fill_value=fill)
                (self.source / "0" / "1.1.1").unlink(missing_ok=True)
                self.assert_read_as(data, "zyx")

    def test_a_filter_is_named(self) -> None:
        self.write_v2(noise((4, 4), "u2"), "yx", filters=[numcodecs.Delta("u2")])
        self.assertIn('"delta"', self.limpid("info", self.source, status=1))

    @unittest.skipUnless(HAS_V3, "needs zarr-python 3")
    def test_v3_layouts(self) -> None:
        codecs = zarr.codecs
        transpose = [codecs.TransposeCodec(order=(2, 0, 3, 1))]
        layouts = [
            {},
            {"compressors": None},
            {"compressors": [codecs.BloscCodec()]},
            {"compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()]},
            {"compressors": [codecs.Crc32cCodec(), codecs.ZstdCodec(checksum=True)]},
            {"serializer": codecs.BytesCodec(endian="big")},
            {"filters": transpose},
            {"chunk_key_encoding": {"name": "default", "separator": "."}},
            {"chunk_key_encoding": {"name": "v2", "separator": "."}},
            {"shards": (2, 4, 16, 14)},
            {"shards": {"shape": (1, 6, 8, 21), "index_location": "start"}, "filters": transpose},
        ]
        data = noise((2, 5, 19, 23), "f4")
        data[0, :2, :8] = 9
        for layout in layouts:
            with self.subTest(layout):
                self.write_v3(data, "czyx", chunks=(1, 2, 8, 7), fill_value=9, **layout)
                self.assert_read_as(data, "czyx")

    @unittest.skipUnless(HAS_V3, "needs zarr-python 3")
    def test_a_damaged_shard_is_an_error(self) -> None:
        self.write_v3(noise((8, 8), "u2"), "yx", chunks=(4, 4), shards=(8, 8))
        shard = self.source / "0" / "c" / "0" / "0"
        shard.write_bytes(shard.read_bytes()[:-1])
        self.assertIn("checksum", self.limpid("convert", self.source, "-o", self.output, status=1))
        self.assertFalse(self.output.exists())

    def test_calibration_and_pyramid_of_what_limpid_writes(self) -> None:
        for dtype, flags in (("f4", []), ("u2", ["--compress"])):
            data = noise((1, 2, 35, 301, 517), dtype)
            self.write_v2(data, "tczyx", chunks=(1, 1, 1, 301, 517))
            group = self.convert(*flags)
            (pyramid,) = group.attrs["multiscales"]
            self.assertEqual(pyramid["version"], "0.4")
            self.assertEqual("".join(axis["name"] for axis in pyramid["axes"]), "tczyx")
            self.assertEqual(len(group.attrs["omero"]["channels"]), 2)
            scales = [each["coordinateTransformations"][0]["scale"] for each in pyramid["datasets"]]
            expected = [[0.5, 1, 0.3, 0.12 * side, 0.1 * side] for side in (1, 2, 4)]
            np.testing.assert_allclose(np.array(scales)[:, 3:], np.array(expected)[:, 3:])
            np.testing.assert_allclose(scales[:2], expected[:2])
            np.testing.assert_array_equal(group["0"][...], data)
            for level in (1, 2):
                halves_z = scales[level][2] > scales[level - 1][2]
                finer = group[str(level - 1)][...]
                means = mean_of_neighbours(finer, (2, 3, 4) if halves_z else (3, 4))
                error = 0.5 if dtype == "u2" else 1e-4
                np.testing.assert_allclose(group[str(level)][...], means, rtol=0, atol=error)

    def test_uint16_records_its_scale(self) -> None:
        data = noise((3, 40, 50), "f4")
        self.write_v2(data, "zyx")
        group = self.convert("--uint16")
        scale = json.loads(group.attrs["limpid"]["record"])["scale"]
        self.assertEqual(group["0"].dtype, np.uint16)
        values = scale["offset"] + scale["step"] * group["0"][0, 0].astype(np.float64)
        np.testing.assert_allclose(values, data, rtol=0, atol=scale["step"] * 0.51)


if __name__ == "__main__":
    unittest.main()
