import io
import json
import os
import pickle
import random
import zipfile

import numpy as np
import pytest

from lm.errors import InputError
from reducer.pointer.importing import import_checkpoint
from reducer.pointer.model import PointerModel
from reducer.pointer.settings import Settings
from reducer.pointer.vocabulary import read_vocabulary
from tests.pointer.samples import (
    TINY,
    VARIANTS,
    Storage,
    Tensor,
    checkpoint_file,
    random_model,
    state_dicts,
    tensor,
    vocabulary_file,
    wrap,
)

both_containers = pytest.mark.parametrize("container", ["zip", "legacy"])
MODEL = random_model()


@pytest.fixture
def load(tmp_path):
    def load(checkpoint, vocabulary=None, **options):
        (tmp_path / "checkpoint").write_bytes(checkpoint)
        (tmp_path / "vocab").write_bytes(vocabulary or vocabulary_file(MODEL))
        import_checkpoint(tmp_path / "checkpoint", tmp_path / "vocab", tmp_path / "model", **options)
        return PointerModel.load(tmp_path / "model")

    return load


@pytest.fixture
def refused(load, tmp_path):
    def refused(cause, *files):
        with pytest.raises(InputError, match=cause) as error:
            load(*files)
        assert str(error.value).startswith(str(tmp_path))
        assert "\n" not in str(error.value)
        assert sorted(os.listdir(tmp_path)) == ["checkpoint", "vocab"]

    return refused


def assert_same_weights(model, expected):
    assert model.architecture == expected.architecture
    np.testing.assert_equal(model.weights, expected.weights)


@both_containers
@pytest.mark.parametrize("architecture", VARIANTS, ids=str)
def test_the_variant_and_sizes_are_inferred(load, container, architecture):
    model = random_model(architecture)
    assert_same_weights(load(checkpoint_file(state_dicts(model), container)), model)


@pytest.mark.parametrize("options", [{}, {"_use_new_zipfile_serialization": False}, {"pickle_protocol": 4}])
@pytest.mark.parametrize("precision", ["float", "double"])
def test_files_that_torch_itself_writes(load, options, precision):
    torch = pytest.importorskip("torch")
    contents, file = state_dicts(MODEL), io.BytesIO()
    for group in filter(lambda value: isinstance(value, dict), contents.values()):
        for name, value in group.items():
            group[name] = torch.from_numpy(value.storage.values).view(value.shape).to(getattr(torch, precision))
    torch.save(contents, file, **options)
    assert_same_weights(load(file.getvalue()), MODEL)


def test_offsets_strides_and_storage_views_are_followed(load):
    contents, weight = state_dicts(MODEL), MODEL.weights["readout.weight"]
    values = np.concatenate([np.ones(5, np.float32), weight.T.ravel()])
    storage = Storage(values, len(values), view=("9", 2, len(values) - 2))
    contents["decoder_state_dict"]["out1.weight"] = Tensor(storage, 3, weight.shape, (1, len(weight)))
    assert_same_weights(load(checkpoint_file(contents, "legacy")), MODEL)


def test_casing_and_limits_are_recorded(load):
    checkpoint = checkpoint_file(state_dicts(MODEL))
    model = load(checkpoint, max_source=400, coverage_rule="training")
    assert (model.lower_case, model.settings) == (True, Settings(max_source=400, coverage_rule="training"))
    assert not load(checkpoint, vocabulary_file(MODEL).upper()).lower_case
    assert not load(checkpoint, lower_case=False).lower_case


@both_containers
@pytest.mark.parametrize("protocol", [2, 4])
def test_another_global_is_named_and_not_run(refused, tmp_path, container, protocol):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    refused("mkdir", checkpoint_file(state_dicts(MODEL) | {"optimizer": MakesAFolder()}, container, protocol))


@both_containers
@pytest.mark.parametrize("share", [0.01, 0.1, 0.5, 0.999])
def test_a_truncated_file(refused, container, share):
    whole = checkpoint_file(state_dicts(MODEL), container)
    refused("cut short", whole[: int(share * len(whole))])


@pytest.mark.parametrize("data", [b"", b"word 1\n", pickle.dumps({}, 2)])
def test_a_file_of_another_kind(refused, data):
    refused("not a PyTorch checkpoint", data)


def test_a_compressed_zip_is_not_unpacked(refused):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model/data.pkl", bytes(10**6))
    refused("compressed", file.getvalue())


def test_each_missing_tensor_is_named(refused):
    for group in "encoder_state_dict", "decoder_state_dict", "reduce_state_dict":
        for name in state_dicts(MODEL)[group].keys() - {"attention_network.W_c.weight"}:
            contents = state_dicts(MODEL)
            del contents[group][name]
            refused(f"{group}/{name} is missing", checkpoint_file(contents))


FEW = np.zeros(TINY.rows, np.float32)


@both_containers
@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("out2.bias", Tensor(Storage(FEW, 10**13), 0, FEW.shape, (1,)), "declares 10,000,000,000,000 numbers"),
        ("out2.bias", Tensor(Storage(FEW, 10**30), 0, FEW.shape, (1,)), "impossible size"),
        ("out2.bias", Tensor(Storage(FEW, 30), 1, FEW.shape, (1,)), "does not fit"),
        ("out2.bias", Tensor(Storage(FEW, 30), 29, FEW.shape, (-1,)), "impossible size"),
        ("out2.bias", tensor(FEW[1:]), r"shape \(29,\), where \(30,\)"),
        ("out2.bias", tensor(FEW + np.nan), "NaN"),
        ("out2.weight", tensor(FEW), "impossible shapes"),
        ("embedding.weight", tensor(np.zeros((30, 5), np.float32)), "different embeddings"),
        ("attention_network.W_h.weight", tensor(FEW), "before November 2018"),
        ("lstm.weight_ih_l1", tensor(FEW), "lstm.weight_ih_l1"),
    ],
)
def test_a_wrong_tensor(refused, container, name, value, cause):
    contents = state_dicts(MODEL)
    contents["decoder_state_dict"][name] = value
    refused(cause, checkpoint_file(contents, container))


def test_zero_strides_cannot_make_a_vast_array_from_a_small_file(refused):
    contents = state_dicts(MODEL)
    contents["encoder_state_dict"]["embedding.weight"] = Tensor(Storage(FEW, 30), 0, (10**12, 5), (0, 0))
    refused("does not fit", checkpoint_file(contents))


@both_containers
@pytest.mark.parametrize(
    "pickled",
    [
        b"Nr\xff\xff\xff\x7f.",
        b"\x8e" + (2**62).to_bytes(8, "little"),
        b"X\xff\xff\xff\x7f",
        b"}N" + b"\x85" * 200_000 + b"Ns.",
        b"}N" + b"q\x00h\x00\x86" * 100 + b"Ns.",
        b"(" * 400_000,
    ],
    ids=["vast memo index", "vast bytes", "vast string", "deep key", "doubling key", "endless marks"],
)
def test_pickles_that_exhaust_an_ordinary_unpickler(refused, container, pickled):
    refused("pickle|state_dict", wrap(pickled, {}, container))


@pytest.mark.filterwarnings("ignore:invalid .*escape")
@pytest.mark.parametrize("damaged", ["zip", "legacy", "pickle in a zip"])
def test_fuzzed_files_import_or_are_refused_in_one_line(load, damaged):
    whole = checkpoint_file(state_dicts(MODEL), "legacy" if damaged == "legacy" else "zip")
    chance, refusals = random.Random(damaged), 0

    def damage(data):
        data = bytearray(data)
        for _ in range(chance.choice([1, 1, 3])):
            place = chance.randrange(min(len(data), 3000)) * (chance.choice([1, -1]) if damaged == "zip" else 1)
            start = chance.randrange(len(data))
            data[place : place + chance.choice([0, 1, 1, 4])] = chance.choice(
                [chance.randbytes(1), chance.randbytes(1), b"\xff" * 4, b"", data[start : start + 9]]
            )
        return bytes(data)

    def damage_pickle():
        file = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(whole)) as source, zipfile.ZipFile(file, "w") as target:
            for name in source.namelist():
                target.writestr(name, damage(source.read(name)) if name.endswith(".pkl") else source.read(name))
        return file.getvalue()

    rounds = int(os.environ.get("FUZZ_ROUNDS", 250))
    for _ in range(rounds):
        try:
            load(damage_pickle() if damaged == "pickle in a zip" else damage(whole))
        except InputError as error:
            assert str(error).isprintable()
            refusals += 1
    assert refusals > rounds / 2


def test_a_short_vocabulary_needs_leave(load, refused):
    files = checkpoint_file(state_dicts(MODEL)), b"a 1\nb 1\n"
    refused("gives 6 words .* has 30 rows.*--allow-short-vocab", *files)
    assert len(load(*files, allow_short_vocab=True).vocabulary) == 6


@pytest.mark.parametrize(
    ("vocabulary", "cause"),
    [
        (b"a 1\nb 1\na 1\n", "line 3: the word 'a' is listed twice"),
        (b"<s> 1\n", "line 1: the word '<s>' is reserved"),
        ("mưa 1\n".encode("utf-16"), "line 1: not UTF-8"),
        (b"a\nb\n", "no `word count` line"),
        (b"a" * 2**21, "over a megabyte"),
    ],
    ids=["repeat", "reserved", "utf-16", "no counts", "one long line"],
)
def test_a_bad_vocabulary(refused, vocabulary, cause):
    refused(cause, checkpoint_file(state_dicts(MODEL)), vocabulary)


def test_vocabulary_lines_are_split_as_bytes_and_read_no_further_than_needed(tmp_path):
    (tmp_path / "vocab").write_bytes("a\u00a0b 1\r\nlone\n\nc\r2\nd 1 2\ne\u2028f\tx\nc 9\n".encode())
    assert read_vocabulary(tmp_path / "vocab", 7).words[4:] == ["a\u00a0b", "c", "e\u2028f"]


@pytest.mark.parametrize("change", [{"hidden": 8}, {"coverage": False}, {"layers": 2}])
def test_a_folder_that_contradicts_itself_is_not_loaded(tmp_path, change):
    MODEL.save(tmp_path)
    manifest = json.loads((tmp_path / "model.json").read_bytes())
    manifest["settings"]["architecture"] |= change
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="damaged"):
        PointerModel.load(tmp_path)
