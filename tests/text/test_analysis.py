import random
import unicodedata
from pathlib import Path

import numpy as np
import pytest

from native.hashing import build_table, find_all
from native.text.kinds import TAGS
from native.text.sentences import WHOLE_TEXTS
from reducer.text.analysis import analyse
from reducer.text.composing import composed
from reducer.text.segmenting import segment
from reducer.text.tables import keys_of


def spans(words):
    ends = np.cumsum([len(word.replace(" ", "")) for word in words]).tolist()
    return list(zip([0, *ends], ends, strict=False))


def test_words_and_tags_agree_with_underthesea(sentences):
    import underthesea
    from underthesea.models.fast_crf_sequence_tagger import FastCRFSequenceTagger

    tagger = FastCRFSequenceTagger()
    tagger.load(str(Path(underthesea.__file__).parent / "pipeline/pos_tag/models/pos_crf_vlsp2013_20230303"))
    ours = theirs = same_words = same_tags = 0
    for sentence in sentences[::3]:
        batch, words = analyse([sentence], WHOLE_TEXTS), underthesea.word_tokenize(sentence)
        found = dict(zip(spans(batch.spellings()), (f"B-{TAGS[tag]}" for tag in batch.tags), strict=True))
        wanted = dict(zip(spans(words), tagger.predict([[word] for word in words]), strict=True))
        ours, theirs = ours + len(found), theirs + len(wanted)
        same_words += len(found.keys() & wanted.keys())
        same_tags += len(found.items() & wanted.items())
    assert 2 * same_words / (ours + theirs) > 0.995
    assert same_tags / same_words > 0.995


def test_sentence_counts(cases):
    for case in cases("text"):
        assert len(analyse([case["text"]]).bounds) - 1 == case["sentences"], case["text"]


@pytest.mark.parametrize(
    "parts",
    [
        ["Ông George W. Bush ghé Q. Tân Bình."],
        ["Trẻ cần vitamin C.", "Thiếu chất này trẻ dễ ốm."],
        ["Họ đã gặp anh T.", "Sau đó cả nhóm ra về."],
        ["“Anh đi đâu?” - bà hỏi.", "Không ai đáp."],
        ["1. Điều kiện dự thi gồm hai phần."],
        ["Giá tăng 3%.", "Theo đó, xăng đắt hơn."],
        ["Đội nhà thắng 2-0...", "Trận sau đá lúc 19h."],
        ["Họ đến từ Huế, Vinh... Nam Định thì vắng."],
        ["trời mưa to.", "tôi ở nhà."],
        ["Giá vé (gồm thuế. Chưa kể phí) vẫn giữ nguyên."],
        ["Theo DSCKI. Lê Văn An, thuốc này khá an toàn."],
        ["Họ đã hỏi ý kiến của CVC. Trần Thu Hà."],
        ["HLV. Park Hang Seo đã về nước."],
        ["Buổi lễ do Lm. Phêrô Khảm và Sgt. Smith chủ trì."],
        ["Đây là lời của VS.TSKH. Đặng Vũ Minh và TTND. PGS. An."],
        ["Máy có sẵn WiFi.", "Microsoft chưa nêu giá."],
        ["Vé có giá 100 USD.", "Nguyễn Văn An đã mua hai vé."],
        ["Họ vừa gia nhập WTO.", "Việt Nam ủng hộ việc này."],
        ['Tivi 55" đang giảm giá.', "Tủ lạnh thì không."],
    ],
)
def test_sentence_boundaries(parts):
    batch = analyse([" ".join(parts)])
    assert [batch.sentence(number) for number in range(len(batch.bounds) - 1)] == parts


def test_every_visible_character_is_in_exactly_one_word():
    chance = random.Random(0)
    alphabet = [*"aàB1 .,:/-\"'“”()<>&;@#%_…\n\t\u00a0", "\u0301", "👍", "hoà", "TP.", "http://", "www.", "\ud800"]
    texts = ["x" + "".join(chance.choices(alphabet, k=chance.randrange(30))) for _ in range(2000)]
    batch = analyse(texts)
    assert (batch.words.start[1:] >= batch.words.end[:-1]).all()
    visible = str.maketrans("", "", " \n\t\u00a0\u0301")
    assert "".join(batch.spellings()).translate(visible) == "".join(texts).translate(visible)


def test_keys_fold_case_form_and_tone_placement():
    same = ["hòa bình", "Hoà_Bình", "HOÀ BÌNH", unicodedata.normalize("NFD", "hoà bình"), "ho\u200bà bình"]
    assert len(set(keys_of(same).tolist())) == 1
    different = ["hoa", "hòa", "hóa", "quý", "qúy", "hoàn", "hòa bình", "bình hòa", "hòabình"]
    assert len(set(keys_of(different).tolist())) == len(different)
    assert analyse(["Văn Hoá"]).words.key.tolist() == keys_of(["văn_hóa"]).tolist()


def test_table_matches_a_dict():
    keys = np.random.default_rng(0).integers(0, 2**64, 3000, np.uint64)
    stored = np.concatenate([keys[:2000], keys[:10]])
    wanted = {key: index for index, key in enumerate(keys[:2000].tolist())}
    assert find_all(build_table(stored), keys).tolist() == [wanted.get(key, -1) for key in keys.tolist()]


def test_segment_keeps_the_typed_characters():
    texts = ["Sinh  viên đến Hoà Bình. Trời mưa.", "", "Học sinh nghỉ."]
    assert segment(texts) == ["Sinh_viên đến Hoà_Bình .\nTrời mưa .\n", "", "Học_sinh nghỉ .\n"]
    assert segment(texts[:1], lines=True) == ["Sinh_viên đến Hoà_Bình . Trời mưa .\n"]
    assert segment(texts[2:], tags=True) == ["Học_sinh/N nghỉ/V ./CH\n"]


@pytest.mark.parametrize("hidden", [*"\u200b\u200c\u200d\u2060\ufeff\xad\u200e\u034f\ufe0f\u3164\u2800", "\u200b\xad"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_invisible_characters_hide_no_word(hidden, form):
    typed = unicodedata.normalize(form, "Nhà trường kh|ông|cho|phép dùng Face|book,|chưa|Zalo| hay 5|triệu.")
    batch = analyse([typed.replace("|", hidden)])
    plain = analyse(["Nhà trường không cho phép dùng Facebook, chưa Zalo hay 5 triệu."])
    assert (batch.words.key.tolist(), batch.tags.tolist()) == (plain.words.key.tolist(), plain.tags.tolist())


def test_segment_parts_words_at_invisible_spaces():
    assert segment(["Họ không\u200bcho\u200bphép."]) == ["Họ không cho_phép .\n"]


def test_composing_sorts_no_long_run_of_marks(monkeypatch, sentences):
    text = " ".join(sentences[:50]) + "?!" * 40
    assert composed(unicodedata.normalize("NFD", text)) == unicodedata.normalize("NFC", text)
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda form, part: lengths.append(len(part)) or normalize(form, part))
    assert len(composed("a" + "\u0323\u0301" * 5000)) == 10_000
    assert max(lengths) < 40
