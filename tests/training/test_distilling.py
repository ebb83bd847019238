import numpy as np
import pytest

from reducer.training.examples import from_pairs

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


def tiny_encoder(folder, texts):
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["<s>", "<pad>", "</s>", "<unk>", *sorted({word.strip(".") for text in texts for word in text.split()})]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    markers = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **markers).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.XLMRobertaModel(transformers.XLMRobertaConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


def test_the_student_learns_what_the_teacher_was_taught(tmp_path, sentences):
    from reducer.training.arcs import marginals
    from reducer.training.student import distil, new_student
    from reducer.training.teacher import read_scores, score_corpus, train_teacher

    texts = [f"{who} đã {what}." for who in ("Mẹ", "Bố", "Tôi", "Em") for what in ("ăn", "ngủ", "mua cá", "bán rau")]
    examples = from_pairs(texts, [[text.replace("đã ", "")] for text in texts], 0.0)
    teacher = train_teacher(examples, tmp_path / "teacher.pt", 80, tiny_encoder(tmp_path / "encoder", texts))
    score_corpus(teacher, texts * 2, tmp_path / "scores")
    student = distil(new_student(texts * 2 + sentences), *read_scores(tmp_path / "scores"), epochs=20)
    with torch.no_grad():
        arcs = marginals(student(student.describe(["Bố đã ngủ."]))[..., 0], torch.tensor([4]))
    assert np.round(arcs[0].sum(0)[1:5].numpy()).tolist() == [1, 0, 1, 1]
