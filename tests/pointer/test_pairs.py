import csv
import json
import random
import re
import unicodedata
from pathlib import Path

import pytest

from reducer.pointer.training.pairs import NO_FILTER, PARTS, Filter, make_pairs
from reducer.text.segmenting import segment

SAPO = (
    "Sáng nay, hơn hai trăm học sinh của trường tiểu học xã Hòa Bình đã cùng thầy cô trồng một hàng cây xanh "
    "dọc con đường mới mở, nối khu chợ với bến đò ở cuối làng."
)
TITLE = "Hơn hai trăm học sinh trồng cây xanh dọc con đường mới"


def write(path, articles):
    Path(path).write_text("".join(json.dumps({"sapo": sapo, "title": title}) + "\n" for sapo, title in articles))
    return path


def read(folder):
    return {part: list(map(json.loads, Path(folder, f"{part}.jsonl").read_bytes().splitlines())) for part in PARTS}


def made_up(chance, count):
    return [f"từ_{chance.randrange(10**6)}" for _ in range(count)]


def test_each_article_is_counted_under_the_first_rule_that_drops_it(tmp_path):
    def article(sapo, title, shared):
        words = made_up(chance, sapo)
        return " , ".join(words) + " .", " ".join(["“", *words[:shared], *made_up(chance, title - shared), "”"])

    chance = random.Random(0)
    sizes = [(26, 9, 3), (26, 15, 4), (25, 8, 0), (26, 8, 8), (26, 16, 16), (26, 12, 3), (26, 12, 4)]
    articles = [article(*size) for size in sizes]
    articles += [(articles[0][0].upper(), articles[0][1] + " mới"), ("...", TITLE)]
    report = make_pairs([write(tmp_path / "a.jsonl", articles)], tmp_path / "out", dev=0, test=0)
    drops = ["short sapo", "short title", "long title", "low duplicate rate", "repeated sapo", "empty"]
    assert +report.counts == {"train": 3, **dict.fromkeys(drops, 1)}
    assert [pair["source"] for pair in read(tmp_path / "out")["train"]] == [articles[k][0] for k in (0, 1, 6)]


def test_the_filter_agrees_with_a_plain_one(tmp_path, sentences):
    articles = [(f"{a} {b}", c) for a, b, c in zip(sentences, sentences[300:], sentences[1:], strict=False)]
    make_pairs([write(tmp_path / "a.jsonl", articles)], tmp_path / "out", Filter(24, 8, 14, 0.1), dev=0, test=0)

    def passes(article):
        sapo, title = ([w for w in text.lower().split() if re.search(r"\w", w)] for text in segment(article))
        return len(sapo) >= 24 and 8 <= len(title) <= 14 and sum(word in sapo for word in title) / len(title) > 0.1

    kept = [(pair["text"], pair["reference"]) for pair in read(tmp_path / "out")["train"]]
    assert kept == list(filter(passes, articles))
    assert len(kept) > 10


@pytest.mark.parametrize("form", ["raw", "segmented", "nfd", "old tones", "csv"])
def test_every_form_of_an_article_gives_the_same_tokens(reduce, form):
    changes = {
        "segmented": lambda text: segment([text])[0].strip(),
        "nfd": lambda text: unicodedata.normalize("NFD", text),
        "old tones": lambda text: text.replace("Hòa", "Hoà"),
    }
    article = list(map(changes.get(form, str), (SAPO, TITLE)))
    name = write("a.jsonl", [article])
    if form == "csv":
        with open(name := "a.csv", "w", encoding="utf-16", newline="") as stream:
            csv.writer(stream, delimiter=";").writerows([["Tin tức"], ["Sapo", "Title"], [], article])
    assert re.search(r"kept: train +1 ", reduce("pairs", name, "-o", "out", "--dev", "0", "--test", "0").stdout)
    (pair,) = read("out")["train"]
    assert [pair["source"], pair["target"]] == [text.strip().lower() for text in segment([SAPO, TITLE])]
    assert [pair["text"], pair["reference"]] == (article if form in ("nfd", "old tones") else [SAPO, TITLE])


def test_no_story_is_in_two_parts_and_the_filter_moves_none(tmp_path):
    chance, articles = random.Random(1), []
    for story in range(600):
        sapo = [f"tin_{story}", *made_up(chance, 40)]
        articles += [
            (sapo, sapo[: 5 + story % 10]),
            (["(", "Báo_Xã", ")", *sapo], [sapo[0], *sapo[5:15]]),
            ([sapo[0], *made_up(chance, 30)], sapo[: 5 + story % 10]),
        ]
    path = write(tmp_path / "a.jsonl", [(" ".join(sapo), " ".join(title)) for sapo, title in articles])
    places = []
    for rules in NO_FILTER, Filter():
        make_pairs([path], tmp_path / "out", rules, dev=0.2, test=0.3)
        places.append({(p["target"].split()[0], part) for part, pairs in read(tmp_path / "out").items() for p in pairs})
    assert len(places[0]) == 600
    assert places[1] == places[0]
    assert [sum(part == name for _, part in places[0]) / 600 for name in PARTS] == pytest.approx(
        [0.5, 0.2, 0.3], abs=0.06
    )


def test_a_pair_that_ties_two_parts_together_is_dropped(tmp_path):
    chance = random.Random(2)
    articles = [(" ".join(made_up(chance, 60)), " ".join(made_up(chance, 9))) for _ in range(40)]
    bridges = [(articles[k][0] + " thêm", articles[k + 20][1]) for k in range(20)]
    report = make_pairs([write(tmp_path / "a.jsonl", articles + bridges)], tmp_path / "out", NO_FILTER, dev=0, test=0.5)
    parts = read(tmp_path / "out")
    assert report.counts["would leak"] > 3
    for key in (lambda pair: pair["target"]), (lambda pair: pair["source"][:50]):
        assert set(map(key, parts["train"])).isdisjoint(map(key, parts["test"]))


def test_bad_input_is_refused_and_leaves_nothing(reduce, refusal):
    Path("a.jsonl").write_text(json.dumps({"sapo": SAPO, "title": TITLE}) + '\n{"title": "x"}\n')
    assert "a.jsonl line 2: no field 'sapo'" in refusal("pairs", "a.jsonl", "-o", "out")
    assert "add up to at most 1" in refusal("pairs", "a.jsonl", "-o", "out", "--dev", "0.6", "--test", "0.6")
    assert "above --max-title" in refusal("pairs", "a.jsonl", "-o", "out", "--min-title", "20")
    assert "something other than pairs" in refusal("pairs", "a.jsonl", "-o", ".")
    assert list(Path().iterdir()) == [Path("a.jsonl")]
    assert re.search(r"bad record +1 ", reduce("pairs", "a.jsonl", "-o", "out", "--skip-bad").stdout)
    assert "both an input and the output" in refusal("pairs", "out/train.jsonl", "-o", "out")


def test_articles_that_are_named_like_pairs_are_not_replaced(refusal):
    Path("news").mkdir()
    before = Path(write("news/train.jsonl", [(SAPO, TITLE)])).read_bytes()
    assert "something other than pairs" in refusal("pairs", write("a.jsonl", [(SAPO, TITLE)]), "-o", "news")
    assert Path("news/train.jsonl").read_bytes() == before


def test_pairs_are_not_replaced_by_none(reduce, refusal):
    reduce("pairs", "-o", "out", stdin=Path(write("a.jsonl", [(SAPO, TITLE)])).read_text())
    before = read("out")
    assert "dropped as: short sapo" in refusal("pairs", "a.jsonl", "-o", "out", "--min-sapo", "500")
    assert read("out") == before and any(before.values())


def test_one_path_needs_no_list(reduce):
    first, again = (make_pairs(write("a.jsonl", [(SAPO, TITLE)]), "out") for _ in range(2))
    assert first == again and first.counts.total() == 1
