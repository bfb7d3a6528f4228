import mlx.core as mx
import numpy as np
import pytest
from mlx import nn

from support.tiny_parts import as_mlx, matrix, quantised, write_json, write_tensors, write_tokenizer
from voicebooth.blocks.checkpoint import load_weights, read_config, read_tensors, read_tokenizer, rename
from voicebooth.core.errors import ModelUnavailable


class Small(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(10, 128)
        self.body = nn.Linear(128, 48, bias=False)
        self.odd = nn.Linear(48, 128, bias=False)  # no group size divides its width
        self.head = nn.Linear(128, 6, bias=False)

    def __call__(self):
        return np.array(self.head(self.odd(self.body(self.table(mx.arange(10))))).astype(mx.float32))

    def bits(self):
        return {name: layer.bits for name, layer in self.items() if "scales" in layer}


def weights():
    rng, shapes = np.random.default_rng(0), {"table": (10, 128), "body": (48, 128), "odd": (128, 48)}
    return {f"{name}.weight": matrix(rng, *shape) for name, shape in (shapes | {"head": (6, 128)}).items()}


@pytest.mark.parametrize(("shards", "inside"), [(1, "."), (3, "."), (1, "mlx-int8")])
def test_tensors_are_found_in_one_file_in_shards_or_in_a_conversions_subfolder(tmp_path, shards, inside):
    write_tensors(tmp_path / inside, as_mlx(weights(), mx.float32), shards)
    write_json(tmp_path / inside / "config.json", {"name": "é"})
    (tmp_path / "._model.safetensors").write_bytes(b"\0\5\26\7")
    np.testing.assert_equal(
        {name: np.array(each) for name, each in read_tensors(tmp_path).items()}, weights()
    )
    assert read_config(tmp_path) == {"name": "é"}


def test_an_index_that_names_other_files_is_no_obstacle(tmp_path):
    write_tensors(tmp_path, as_mlx(weights()))
    write_json(tmp_path / "model.safetensors.index.json", {"weight_map": {"x": "model-1-of-2.safetensors"}})
    assert read_tensors(tmp_path).keys() == weights().keys()


def test_a_missing_shard_is_counted(tmp_path):
    write_tensors(tmp_path, as_mlx(weights()), shards=3)
    (tmp_path / "model-00002-of-00003.safetensors").unlink()
    with pytest.raises(ModelUnavailable, match="only 2 of its 3 weight files"):
        read_tensors(tmp_path)


def test_a_weight_file_cut_anywhere_is_refused_before_it_is_used(tmp_path):
    write_tensors(tmp_path, as_mlx(weights()))
    file = tmp_path / "model.safetensors"
    whole = file.read_bytes()
    for size in [0, 7, 8, 100, len(whole) - 1, *np.random.default_rng(0).integers(0, len(whole), 20)]:
        file.write_bytes(whole[:size])
        with pytest.raises(ModelUnavailable, match="incomplete or damaged"):
            read_tensors(tmp_path)


@pytest.mark.parametrize(
    "content", [b"version https://git-lfs.github.com/spec/v1\n", b"\xff\xfe", b"7", b"null"]
)
@pytest.mark.parametrize(
    ("name", "read"),
    [("config.json", read_config), ("tokenizer.json", read_tokenizer), ("model.safetensors", read_tensors)],
)
def test_a_file_of_another_kind_is_named(tmp_path, content, name, read):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelUnavailable, match=f"{name} is incomplete or damaged"):
        read(tmp_path)


def test_renaming_uses_the_first_prefix_that_matches_and_only_once():
    tensors = {"a.b.x": 1, "a.y": 2, "b.z": 3, "c.w": 4, "d": 5}
    renamed = rename(tensors, {"a.b.": "n.", "a.": "b.", "b.": "m.", "c.": None})
    assert renamed == {"n.x": 1, "b.y": 2, "m.z": 3, "d": 5} and not tensors


@pytest.mark.parametrize(("precision", "dtype"), [("float32", mx.float32), ("bfloat16", mx.bfloat16)])
@pytest.mark.parametrize("stored", [mx.float32, mx.bfloat16, mx.float16])
def test_floats_are_cast_to_the_precision(precision, dtype, stored):
    assert load_weights(Small(), as_mlx(weights(), stored), precision).body.weight.dtype == dtype


@pytest.mark.parametrize(("bits", "error"), [(8, 0.03), (6, 0.08), (4, 0.3)])
def test_quantising_at_load_spares_kept_layers_and_odd_widths(bits, error):
    exact = load_weights(Small(), as_mlx(weights()))()
    small = load_weights(Small(), as_mlx(weights()), f"{bits}bit", keep_float=("head",))
    assert small.bits() == {"table": bits, "body": bits}
    assert 0 < np.std(small() - exact) < error * np.std(exact)


@pytest.mark.parametrize(("bits", "group_size"), [(2, 32), (3, 128), (5, 64), (6, 32), (8, 128)])
def test_a_conversion_keeps_its_own_bits_and_group_size_whatever_is_asked(bits, group_size):
    tensors = quantised(weights(), bits, lambda path: path == "body", group_size=group_size)
    small = load_weights(Small(), tensors, "4bit")
    assert small.bits() == {"body": bits} and small.body.group_size == group_size


@pytest.mark.parametrize(
    ("lost", "cause"),
    [("body.biases", "lacks tensors: body.biases"), ("body.scales", "wrong shape"), ("body.weight", "lacks")],
)
def test_a_quantised_layer_must_be_whole(lost, cause):
    tensors = quantised(weights(), 4)
    del tensors[lost]
    with pytest.raises(ModelUnavailable, match=cause):
        load_weights(Small(), tensors)


def test_a_lazy_load_reads_nothing(tmp_path):
    write_tensors(tmp_path, as_mlx(weights()))
    before = mx.get_active_memory()
    small = load_weights(Small(), read_tensors(tmp_path), "8bit", lazy=True)
    assert mx.get_active_memory() - before < 1000 and small().any()


def test_a_tokenizer_saved_with_truncation_or_padding_keeps_the_text_as_it_is(tmp_path):
    write_tokenizer(tmp_path, [])
    saved = read_tokenizer(tmp_path)
    saved.enable_truncation(4)
    saved.enable_padding(length=4)
    saved.save(str(tmp_path / "tokenizer.json"))
    assert [len(read_tokenizer(tmp_path).encode(text).ids) for text in ("ab", "abcdef")] == [2, 6]


def test_float32_products_keep_all_their_bits_on_this_backend():
    finer_than_tf32 = np.full((256, 256), 1 + 2**-16, np.float32)
    np.testing.assert_array_equal(np.array(mx.array(finer_than_tf32) @ mx.eye(256)), finer_than_tf32)
