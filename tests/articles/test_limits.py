import random
import re
import textwrap

import pytest

from reducer.search import sharing

FORMS = "plain", "crlf", "wrapped", "one paragraph", "markdown", "html"


def document(sentences, form, paragraphs, seed=0):
    """A text, and its format."""
    chance, blocks = random.Random(seed), []
    pool = iter(chance.sample([each for each in sentences if re.fullmatch(r"\w[\w ,]{30,}\.", each)], 3 * paragraphs))
    for number in range(paragraphs):
        body = " ".join(next(pool) for _ in range(chance.randint(1, 3)))
        if form == "markdown":
            blocks += [f"## Phần thứ {number}"] * (number % 9 == 0) + [chance.choice(["", "", "- ", "> "]) + body]
        elif form == "html":
            blocks += [f"<h2>Phần thứ {number}</h2>"] * (number % 9 == 0) + [f"<p>{body}</p>"]
        else:
            blocks.append(textwrap.fill(body, 70) if form == "wrapped" else body)
    text = {"crlf": "\r\n\r\n", "one paragraph": " ", "html": "\n"}.get(form, "\n\n").join(blocks)
    return text, form if form in ("markdown", "html") else "text"


def shown(text):
    return re.sub("<[^>]*>", "", text)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("paragraphs", [6, 90])
def test_a_hard_limit_holds_on_what_is_written(cut, sentences, form, paragraphs):
    text, format = document(sentences, form, paragraphs)
    for words in 3, 12, 45, 130, 700:
        written = cut(text, format=format, max_words=words).text
        assert len(shown(written).split()) <= words and not re.search(r"\A\s|(?:\r?\n){3}|\n[->] *\n", written)
        assert len(shown(cut(text, format=format, max_chars=5 * words).text).strip()) <= 5 * words


def test_a_limit_in_characters_is_exact_whatever_lies_between_the_lines(cut, sentences):
    chance, short = random.Random(0), [each for each in sentences if len(each) < 90]
    for _ in range(150):
        lines = [chance.choice(chance.choice([short, short, ["```\nx\n```", "1."]])) for _ in range(4)]
        text = (
            "".join([line + chance.choice(["\n", "\n\n", " \n", "\r\n", "\n--- Tin nhanh.\n"]) for line in lines])
            + short[0]
        )
        assert cut(text, max_chars=len(text)).text == text
        assert len(cut(text, max_chars=(limit := len(text) - chance.choice([1, 2, 40]))).text) <= limit


@pytest.mark.parametrize("form", FORMS)
def test_the_room_is_used(cut, sentences, form):
    text, format = document(sentences, form, 60, seed=1)
    total = len(shown(text).split())
    assert len(shown(cut(text, format=format, max_words=300).text).split()) >= 275
    assert len(shown(cut(text, format=format, max_chars=1500).text)) >= 1350
    for ratio in 0.2, 0.4, 0.8:
        assert len(shown(cut(text, format=format, ratio=ratio).text).split()) / total == pytest.approx(ratio, abs=0.04)


@pytest.mark.parametrize("form", FORMS)
def test_a_text_that_fits_is_unchanged(cut, sentences, form):
    text, format = document(sentences, form, 6)
    for length in {"max_words": len(text.split())}, {"max_chars": len(text)}, {"ratio": 1}:
        assert cut(text, format=format, **length).text == text


@pytest.mark.parametrize("marker", ["- ", "1. ", "Bến Lở: "])
def test_markers_count_when_the_prose_alone_would_fit(cut, sections, marker):
    text = "\n".join(marker + own[0] for own in sections.values())
    for short in 1, 2, 3:
        assert len(cut(text, max_words=len(text.split()) - short).text.split()) <= len(text.split()) - short
        assert len(cut(text, max_chars=len(text) - short).text) <= len(text) - short


@pytest.mark.parametrize("marker", ["", "- ", "Điều 12. ", "Người dẫn chương trình: "])
@pytest.mark.parametrize("gap", [" ", "\n", "\n\n", "\r\n\r\n"])
def test_a_text_is_over_exactly_when_it_passes_its_limit(cut, sections, marker, gap):
    text = gap.join(marker + own[0] for own in sections.values())
    for limit in range(1, 9):
        result = cut(text, max_words=limit)
        assert (result.status == "over") == (len(result.text.split()) > limit)
    for limit in range(1, 36):
        result = cut(text, max_chars=limit)
        assert (result.status == "over") == (len(result.text) > limit)


@pytest.mark.parametrize("text", ["", "\n\n", "   ", "...", '"', "# \n", "```\nx = 1\n```\n"])
@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_text_without_prose_is_unchanged(cut, text, format):
    assert cut(text, format=format, max_words=5).text == cut(text, format=format, ratio=0.4).text == text


def test_one_sentence_is_cut_as_it_would_be_alone(cut, reducers, sections):
    sentence = next(iter(sections.values()))[0].split(". ")[0] + "."
    for length in {"max_words": 14}, {"ratio": 0.6, "max_risk": 1}:
        assert cut(sentence, **length).text == reducers["viterbi"].reduce(sentence, **length).text != sentence


@pytest.mark.parametrize("length", [{"max_words": 50}, {"max_chars": 700}, {"ratio": 0.4}])
@pytest.mark.parametrize("per", ["document", "line"])
def test_a_result_does_not_depend_on_its_batch(reducers, sentences, article, length, per):
    texts = [document(sentences, FORMS[seed % 4], 2 + seed, seed)[0] for seed in range(8)]
    texts[3:3] = ['Ông Khoát nói: "Chưa xong. Trời còn mưa.', "", article, 'và thế là hết", ông nói. Trời mưa to.']
    alone = [reducers["viterbi"].reduce(text, per=per, **length).text for text in texts]
    assert [each.text for each in reducers["viterbi"].reduce_many(texts, per=per, **length)] == alone


def test_the_papers_method_meets_the_limit(reducers, article):
    assert 40 <= len(reducers["paper"].reduce(article, per="document", max_words=70).text.split()) <= 70


def test_alternatives_differ_and_meet_the_limit(cut, article):
    texts = [each.text for each in cut(article, max_words=14, alternatives=3).alternatives]
    assert len(set(texts)) == len(texts) > 1 and all(len(text.split()) <= 14 for text in texts)


@pytest.mark.parametrize("limit", [450, 900, 1800])
def test_narrowing_a_large_group_loses_little(cut, sentences, monkeypatch, limit):
    values, choose = [], sharing._choose

    def measured(task, menu, pieces, stakes, limit, shares):
        choose(task, menu, pieces, stakes, limit, shares)
        kept = pieces[shares[pieces] != sharing.DROPPED]
        assert {*stakes.parents[kept]} <= {-1, *kept}
        values.append(menu.values[menu.starts[kept] + shares[kept]].sum())

    monkeypatch.setattr(sharing, "_choose", measured)
    text, _ = document(sentences, "plain", 90)
    cut(text, max_words=limit)
    monkeypatch.setattr(sharing, "_EXACT_PIECES", 10_000)
    monkeypatch.setattr(sharing, "_EXACT_WORDS", 10_000)
    cut(text, max_words=limit)
    assert 0.97 * values[1] <= values[0] <= values[1] + 1e-3
