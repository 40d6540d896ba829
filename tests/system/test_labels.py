"""Accuracy, from labels or from a folder for each class."""

import csv
import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from harness import BOOT, EXAMPLE, NET, infer, refused, rvdla, write
from onnx_models import Model
from reference import fashion_test_set

COUNT = 40
NAMES = (EXAMPLE / "classes.txt").read_text().splitlines()


@pytest.fixture(scope="module")
def test_set():
    images, labels = fashion_test_set()
    return images[:COUNT], labels[:COUNT]


@pytest.fixture
def labels(test_set):
    np.save("images.npy", test_set[0])
    return test_set[1]


def with_labels(file):
    return infer(NET, "--input", "images.npy", "--labels", file).report


def class_tree(test_set, names, count=COUNT):
    for index, (image, label) in enumerate(list(zip(*test_set))[:count]):
        folder = Path("tree", names[label])
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image[:, :, 0]).save(folder / f"{index}.png")
    return "tree"


def test_accuracy_and_the_matrix_count_the_predictions(labels):
    np.save("labels.npy", labels)
    report = with_labels("labels.npy")
    expected = np.zeros((10, 10), int)
    np.add.at(expected, (labels, report["predictions"]), 1)
    assert report["confusion_matrix"] == expected.tolist()
    assert report["confusion_classes"] == list(range(10))
    assert 0.8 < report["accuracy"] == np.trace(expected) / COUNT < 1
    assert "accuracy" not in infer(NET, "--input", "images.npy").report


def test_every_form_of_labels_is_read_alike(labels):
    np.save("column.npy", labels.astype(np.float32).reshape(-1, 1))
    np.save("one_hot.npy", np.eye(10)[labels])
    np.savetxt("saved.txt", labels)
    idx = b"\0\0\x08\x01" + COUNT.to_bytes(4, "big") + labels.tobytes()
    lines = "\r\n".join(["label", *map(str, labels), "", ""])
    texts = [idx, gzip.compress(idx), lines.encode("utf-16"), str(labels.tolist()),
             "\n".join(NAMES[label] for label in labels),
             ",".join(f'"{NAMES[label].upper()}"' for label in labels)]
    files = [write(f"labels{index}", text) for index, text in enumerate(texts)]
    for file in ["column.npy", "one_hot.npy", "saved.txt", *files]:
        assert with_labels(file)["labels"] == labels.tolist(), file


@pytest.mark.parametrize("text, message", [
    ("1\n" * (COUNT - 1), f"it has {COUNT - 1} labels, but the run has {COUNT} inputs"),
    ("", "it has 0 labels"),
    ("1\n10\n", "labels:2: a label is 10, but the network's classes are the whole numbers from 0"),
    ("-1", "a label is -1"),
    ("0.5", "a label is 0.5"),
    ("Bag\nSandle", "labels:2: the label \"Sandle\" is no number, and no class has that name; did"),
    ("Sandle\nBag", "labels:1: the label \"Sandle\""),
    ("label\n1\nNA", "labels:3: the label \"NA\""),
    ("file,label\na.png,1", "only one heading, above its one column"),
    (b"\0\0\x08\x01\0\0\0\x02\x01\x0a", "label 2 is 10"),
    (b"\0\0\x08\x01\0\0\0\x03\x01", "truncated"),
    (b"\x01\x02", "must be .npy, IDX or text")])
def test_wrong_labels_get_a_message(labels, text, message):
    assert message in refused("infer", NET, "--input", "images.npy", "--labels",
                              write("labels", text))


def test_labels_need_a_classifier_and_real_inputs():
    file = write("labels", "9")
    assert "have no class" in refused("infer", NET, "--random-input", "--labels", file)
    assert "scene_fps" in refused("infer", NET, "--camera", BOOT, "--labels", file,
                                  settings=["camera.scene_fps=5"])
    m = Model([1, 4])
    np.save("in.npy", np.ones((1, 4)))
    assert "no classifier" in refused("infer", m.save(m.Relu("x")), "--input", "in.npy",
                                      "--labels", file)


@pytest.mark.parametrize("names", [[name.lower().replace("/", "_") for name in NAMES],
                                   list("0123456789")], ids=["names", "numbers"])
def test_a_folder_for_each_class_gives_the_labels(test_set, labels, names):
    np.save("labels.npy", labels)
    report = infer(NET, "--input", class_tree(test_set, names)).report
    assert report["confusion_matrix"] == with_labels("labels.npy")["confusion_matrix"]
    Path("tree", names[9]).rename("tree/ankle_bot")
    assert "did you mean Ankle boot?" in refused("infer", NET, "--input", "tree")


def test_with_no_names_the_folders_are_the_classes_in_order(test_set):
    shutil.copytree(EXAMPLE, "net", ignore=shutil.ignore_patterns("classes.txt"))
    result = infer("net/net.prototxt", "--input", class_tree(test_set, "abcdefghij"))
    assert result.report["labels"] == sorted(test_set[1]) and "in the order of" in result.err


def test_accuracy_through_the_camera(test_set):
    report = infer(NET, "--camera", class_tree(test_set, "0123456789", 4)).report
    assert report["labels"] == sorted(test_set[1][:4]) == report["predictions"]
    report = infer(NET, "--camera", BOOT, BOOT, "--labels", write("labels", "9 8")).report
    assert report["accuracy"] == 0.5 and report["confusion_matrix"][8][9] == 1


def test_a_sweep_trades_accuracy_against_cycles(test_set, labels):
    np.save("labels.npy", labels)
    class_tree(test_set, "0123456789")
    text = f"""network {{ name: "file" path: "{NET}" input: "images.npy" labels: "labels.npy" }}
               network {{ name: "tree" path: "{NET}" input: "tree" }}
               axis {{ key: "pixels.gain" values: [0.0001, 0.00392156862745098] }}
               minimize: "inference_cycles" maximize: "accuracy" """
    assert rvdla("sweep", write("sweep.txtpb", text), "--out", "out").status == 0
    rows = list(csv.DictReader(Path("out/results.csv").read_text().splitlines()))
    assert [row["pareto"] for row in rows] == ["0", "1", "0", "1"]
    assert float(rows[1]["accuracy"]) == float(rows[3]["accuracy"]) == pytest.approx(
        with_labels("labels.npy")["accuracy"])
