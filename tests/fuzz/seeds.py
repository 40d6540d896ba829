"""Writes sound inputs for each fuzz target to start from. Usage: seeds.py BUILD FOLDER"""

import gzip
import importlib
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
FIRST = "input_height: 6 input_width: 6 num_inputs: 2"
DESCRIPTORS = [
    f"""layer {{ {FIRST} num_outputs: 4 activation: Relu conv {{ kernel_size: 3 pad: 1 stride: 1
        group: 2 worker_factor: 1 conv_folding_factor: 2 kernel_folding_factor: 3 }} }}
        layer {{ pool {{ dim: 2 type: Average channel_folding_factor: 1 }} }}""",
    f"""layer {{ {FIRST} lrn {{ local_size: 3 alpha: 0.1 beta: 0.75 k: 1 approx_degree: 2
        norm_region: WITHIN_CHANNEL }} }} layer {{ fpga_id: 1 pool {{ dim: 3 stride: 2 }} }}
        num_fpga_available: 2 frequency: 50
        default_precision {{ integer_bits: 4 fractional_bits: 12 }}""",
    f"""layer {{ {FIRST} num_outputs: 6 conv {{ kernel_size: 2 bram_factor: 4 look_ahead: 2 }} }}
        layer {{ bitstream_id: 1 lrn {{ local_size: 3 alpha: 1 beta: 2 approx_method: LUT }} }}
        allow_runtime_reconfiguration: true optimizer_options {{ dsp_threshold: 0.5 }}"""]
TEXTS = ["w0.5, -1e-3; 2\r\n# note\n3 4\t5 +6 7", "ca,b\r\nc", "=core.isa=rv32imc_zbb",
         "=energy={ static_mw: 1 }", "=clock_hz=1000000",
         'eevent { cycle: 5 uart: "a" } event { milliseconds: 1 pin_high: 20 }',
         b"mRIFF,\0\0\0WAVEfmt \20\0\0\0\1\0\2\0@\37\0\0\0}\0\0\4\0\20\0data\10\0\0\0abcdefgh",
         """snetwork { name: "n" path: "net" count: 2 random_weights: true } set: "bus.port_bits=32"
            axis { key: "conv0.worker_factor" values: [1, 2] } axis { key: "backend" words: "cpu" }
            axis { key: "accelerator.convolvers" from: 1 to: 4 } search: guided points: 4
            constraint: "2 * cycles < 5" constraint: "accelerator.convolvers >= 2"
            constraint: "sum(cycles - 1) / (bus.port_bits + 2) < 1e9" minimize: "max(cycles)" """,
         "llabel\n0, 1\r\n2.0e0", "la\nb, c\n'd'",
         """j{"partition": [{"weights_reloading_factor": 2, "weights_reloading_layer": "c",
            "layers": [{"name": "c", "type": "CONVOLUTION", "parameters": {"rows_in": 4,
            "cols_in": 4, "channels_in": 2, "rows_out": 2, "cols_out": 2, "channels_out": 2,
            "kernel_size": [3, 3], "fine": 3}}]}, {"layers": [{"name": "p", "type": "POOLING",
            "parameters": {"rows_in": 2, "cols_in": 2, "channels_in": 4, "rows_out": 1,
            "cols_out": 1, "channels_out": 4, "coarse": 2}}, {"name": "i", "type": "INNER_PRODUCT",
            "parameters": {"rows_in": 1, "cols_in": 1, "channels_in": 4, "rows_out": 1,
            "cols_out": 1, "channels_out": 2}}]}]}"""]
PACKETS = ["qSupported\nqXfer:features:read:target.xml:0,ff\ng\n?", "p41\nP20=00000080\np20",
           "m80000000,8\nM80000000,2:abcd\nX80000004,1:}\x03\nm20100000,20\nm10000000,8",
           "Z0,80000000,4\nZ2,80000100,4\nz0,80000000,4\ns", "qRcmd,646c61\nqRcmd,6379636c6573\nD",
           "!$g#00-$\n" + "G" + "00" * 132 + "\nk"]


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def inputs():
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    for array in (pixels, np.asfortranarray(pixels.astype(">f4")), pixels.astype("<f2")):
        yield saved(lambda file: np.save(file, array))
    idx = b"\0\0\x08\x03" + np.array(pixels.shape, ">u4").tobytes() + pixels.tobytes()
    yield from (idx, gzip.compress(idx), bytes(48), b"P2 # a\n2 1 1000 0 999")
    exif = Image.Exif()
    exif[0x112] = 6
    for kind in ("png", "jpeg", "bmp", "ppm"):
        yield saved(lambda file: Image.fromarray(pixels[0]).save(file, kind, exif=exif))


def onnx_models():
    """The tests' examples, and the first cases of each operator with all inputs but one as
    initializers."""
    sys.path.append(str(ROOT / "tests/system"))
    for example in importlib.import_module("onnx_examples").EXAMPLES.values():
        yield example().proto().SerializeToString()
    counts = {}
    for folder in sorted(Path("/usr/share/libonnx-testdata/data/node").iterdir()):
        model = onnx.load(folder / "model.onnx")
        kind = model.graph.node[0].op_type
        counts[kind] = counts.get(kind, 0) + 1
        if counts[kind] > 3 or any(not each.type.HasField("tensor_type")
                                   for each in model.graph.input):
            continue
        for i, each in list(enumerate(model.graph.input))[1:]:
            tensor = onnx.load_tensor(str(folder / f"test_data_set_0/input_{i}.pb"))
            tensor.name = each.name
            model.graph.initializer.append(tensor)
        if model.ByteSize() < 4000:
            yield model.SerializeToString()


def write_seeds(build, folder):
    def made_by(*command):
        """The last word is the option that names the file."""
        subprocess.run([*command, folder / "made"], check=True, capture_output=True)
        return (folder / "made").read_bytes()

    def from_descriptors(command, *options):
        for text in DESCRIPTORS:
            (folder / "net").write_text(text)
            yield made_by(build / "bin/rvdla", command, folder / "net", "--random-weights",
                          *options)

    tflite = [np.load(path) for path in sorted(ROOT.glob("tests/tflite/*.npz"))]
    seeds = {
        "descriptor": DESCRIPTORS, "onnx": onnx_models(), "inputs": inputs(), "gdb": PACKETS,
        "tflite": [each[key].tobytes() for each in tflite for key in each if ".model" in key],
        "loadable": from_descriptors("compile", "-o"),
        "run": from_descriptors("infer", "--random-input", "--profile", "--json"),
        "text": TEXTS + [f"p{path.read_text()}" for path in ROOT.glob("examples/platforms/*")],
        "elf": [(build / "firmware/tests/debugged.elf").read_bytes()], "guest": [], "commands": []}
    for target, cases in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for i, case in enumerate(cases):
            (folder / target / str(i)).write_bytes(case.encode() if isinstance(case, str) else case)
    subprocess.run([build / "bin/fuzz_replay", "--seeds", folder], check=True)
    return list(seeds)


if __name__ == "__main__":
    print(*write_seeds(Path(sys.argv[1]), Path(sys.argv[2])))
