"""An untrained encoder, in place of the one that would be downloaded."""

import pytest

transformers = pytest.importorskip("transformers")


def random_encoder(folder, texts, width=64, inner=64, layers=1):
    words = sorted({f"▁{word}" for word in " ".join(texts).replace(".", "").split()})
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", ".", *words]
    transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces]).save_pretrained(folder)
    sizes = {"hidden_size": width, "num_attention_heads": width // 64, "intermediate_size": inner}
    config = transformers.XLMRobertaConfig(
        vocab_size=len(pieces) + 1, num_hidden_layers=layers, layer_norm_eps=1e-5, **sizes
    )
    transformers.XLMRobertaModel(config).save_pretrained(folder)
    return str(folder)
