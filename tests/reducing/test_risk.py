import csv
import io
import json
import pickle
from collections import Counter
from statistics import mean

import pytest

from reducer import InputError, Reducer
from reducer.budget import DEFAULT_RISK
from reducer.model.network import Network
from reducer.model.saved import LargeModel

SOURCE = "Sáng nay, nhiều hộ dân ven sông không đồng ý với phương án di dời mà chủ đầu tư đưa ra."
EFFORTS = ["fast", "auto", "best"]
CUES = [(0.0, 2.5, "Thật ra thì sáng mai cả nhà mình sẽ phải"), (2.5, 4.0, "lên đường về quê thật là sớm đấy.")]


@pytest.fixture(scope="module")
def efforts():
    return {effort: Reducer.load(effort=effort) for effort in EFFORTS}


@pytest.fixture
def unseen(cases):
    """Nothing was trained on these."""
    return [case["text"] for case in cases("meaning")]


@pytest.fixture
def readings(monkeypatch):
    """How often each network has read each sentence."""
    counts, read = Counter(), Network.read

    def counted(network, batch, first, end):
        counts.update((type(network).__name__, *batch.spellings(*run)) for run in zip(first, end, strict=True))
        return read(network, batch, first, end)

    monkeypatch.setattr(Network, "read", counted)
    return counts


@pytest.mark.parametrize("effort", ["fast", "best"])
def test_the_risk_of_any_deletion(efforts, effort):
    def risk(reduction):
        return efforts[effort].risk(SOURCE, reduction)

    assert risk(SOURCE) == 0 and risk("") == 1
    assert risk("Nhiều hộ dân không đồng ý với phương án di dời.") < DEFAULT_RISK
    assert risk("nhiều hộ dân không đồng ý với phương án di dời") == risk(
        "Nhiều hộ dân không đồng ý với phương án di dời!"
    )
    for unsound in "Nhiều hộ dân đồng ý với phương án.", "Hộ dân không đồng ý với mà đưa ra.", "Hộ dân không đồng.":
        assert risk(unsound) > 0.5, unsound
    for rewritten in "Hộ dân phản đối.", "Đồng ý không.":
        with pytest.raises(InputError, match="words deleted"):
            risk(rewritten)


@pytest.mark.parametrize(
    ("source", "reduction"),
    [
        ('Họ đã làm vậy. "Không sao đâu", bà nói.', "Họ làm vậy. Không sao, bà nói."),
        ('Ta đã mua cá"và rau.', "Ta mua cávà rau."),
    ],
)
def test_a_deletion_is_found_where_its_tokens_change(efforts, source, reduction):
    assert 0 < efforts["fast"].risk(source, reduction) < 1


def test_a_quotation_mark_that_parts_two_words_stays(efforts):
    text = 'Sáng sớm hôm qua, mẹ tôi đã ra chợ mua cá"và rau muống.'
    for limit in range(5, 13):
        assert "cávà" not in efforts["fast"].reduce(text, max_words=limit, keep=["cá", "và"]).text


def test_a_results_risk_is_that_of_its_deletion(efforts, unseen):
    pairs = zip(unseen, efforts["fast"].reduce_many(unseen, lines=True), strict=True)
    gaps = [result.risk - efforts["fast"].risk(text, result.text) for text, result in pairs]
    # Where a word comes twice, `risk` may find a safer way to the same text.
    assert min(gaps) > -1e-3 and mean(abs(gap) < 1e-3 for gap in gaps) > 0.9


def test_the_riskiest_cut_is_one_of_the_cuts(efforts, unseen):
    doubts = Counter()
    for result in efforts["fast"].reduce_many(unseen, max_words=8, lines=True):
        (sentence,) = result.sentences
        assert any(start <= sentence.riskiest_cut[0] < sentence.riskiest_cut[1] <= end for start, end in result.cuts)
        doubts[sentence.doubt] += 1
    assert set(doubts) == {"grammar", "meaning"}
    assert efforts["fast"].reduce(SOURCE, ratio=1).sentences[0][-3:] == (0, None, None)


def test_a_ratio_keeps_as_much_as_it_takes(efforts, sentences):
    sizes = []
    for most in 0, 0.01, 0.05, 1:
        results = list(efforts["fast"].reduce_many(sentences, ratio=0.4, max_risk=most, lines=True))
        assert max(result.risk for result in results) <= most
        sizes.append(sum(len(result.text) for result in results))
    assert len("".join(sentences)) == sizes[0] > sizes[1] > sizes[2] > sizes[3]


@pytest.mark.parametrize("most", [None, 0.05])
def test_a_hard_limit_flags_what_it_cannot_make_safe(efforts, unseen, most):
    results = list(efforts["fast"].reduce_many(unseen, max_words=9, max_risk=most, lines=True))
    assert {"ok", "doubtful"} <= {result.status for result in results}
    for result in results:
        assert len(result.text.split()) <= 9
        assert result.status == "fragment" or (result.status == "doubtful") == (result.risk > (most or DEFAULT_RISK))


def test_the_large_network_is_loaded_only_when_it_is_needed(monkeypatch, unseen):
    loads, load = [], LargeModel.load
    monkeypatch.setattr(LargeModel, "load", lambda: loads.append(1) or load())
    fast, auto = Reducer.load(effort="fast"), Reducer.load()
    quick = [result.text for result in fast.reduce_many(unseen[:30], max_words=9)]
    assert list(auto.reduce_many(unseen)) == list(fast.reduce_many(unseen)) and not loads
    assert [result.text for result in auto.reduce_many(unseen[:30], max_words=9)] != quick and loads == [1]


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("length", [{"ratio": 0.5}, {"max_chars": 50}], ids=str)
def test_a_result_never_depends_on_its_batch(efforts, unseen, effort, length):
    texts = unseen[::6]
    assert list(efforts[effort].reduce_many(texts, **length)) == [efforts[effort].reduce(t, **length) for t in texts]


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize(
    "options",
    [
        "--ratio 0.4",
        "--max-words 3",
        "--max-words 20 --per line",
        "--max-words 9 --alternatives 3",
        "--max-words 9 --format html",
    ],
)
def test_each_network_reads_a_sentence_once(reduce, readings, unseen, effort, options):
    assert reduce("--effort", effort, *options.split(), stdin=f"{SOURCE} {unseen[0]}\n").exit_code == 0
    assert set(readings.values()) == {1}


def test_each_network_reads_subtitles_once(efforts, readings):
    versions = efforts["auto"].cue_versions(CUES, [{"max_words": 6}, {"ratio": 0.8}, {"ratio": 0.5}])
    assert set(readings.values()) == {1}
    assert all(0 < cue.risk < 1 for cue in versions[0])


def test_paper_is_given_a_risk_only_when_it_is_asked_for(reducers, readings, unseen):
    results = list(reducers["paper"].reduce_many(unseen, max_words=9))
    assert {result.status for result in results} <= {"ok", "fragment"} and not readings
    assert pickle.loads(pickle.dumps(results[0])) == results[0]
    assert mean(result.risk for result in results) > 0.4
    flagged = list(reducers["paper"].reduce_many(unseen, max_words=9, max_risk=0.3))
    assert [result.text for result in flagged] == [result.text for result in results]
    assert "doubtful" in {result.status for result in flagged}


@pytest.mark.parametrize("length", [{"ratio": 0.6}, {"max_words": 14}], ids=str)
def test_alternatives_really_differ(efforts, unseen, length):
    plain, several = (list(efforts["fast"].reduce_many(unseen, alternatives=n, **length)) for n in (1, 3))
    assert several == plain
    assert 2.5 < mean(len(result.alternatives) for result in several) <= 3
    for result in several:
        words = [Counter(each.text.lower().replace(",", "").rstrip(".").split()) for each in result.alternatives]
        assert all(a != b for at, a in enumerate(words) for b in words[:at])
        assert all(own.total() <= length.get("max_words", 99) for own in words)


def test_the_command_writes_risks_and_alternatives(reduce, efforts):
    options, wanted = (
        ["--max-words", "11", "--alternatives", "2"],
        efforts["auto"].reduce(SOURCE, max_words=11, alternatives=2),
    )
    first, second = [(each.text, each.risk) for each in wanted.alternatives]
    record = json.loads(reduce(*options, "--format", "jsonl", stdin=SOURCE).stdout)
    assert [(each["reduced"], each["risk"]) for each in record["alternatives"]] == [first, second]
    assert record["sentences"][0]["risk"] == first[1]
    assert reduce(*options, stdin=SOURCE).stdout.split("\t") == [
        first[0],
        f"{first[1]:.4f}",
        second[0],
        f"{second[1]:.4f}",
    ]
    (row,) = csv.DictReader(
        io.StringIO(reduce(*options, "--input-format", "csv", stdin=f'id,text\n1,"{SOURCE}"\n').stdout)
    )
    assert (row["reduced"], float(row["risk"]), row["status"], row["alternative_2"]) == (
        *first,
        wanted.status,
        second[0],
    )
    assert "1 doubtful" in reduce("--max-words", "11", "--max-risk", "0", stdin=SOURCE).stderr


@pytest.mark.parametrize(
    "options", [{"max_risk": -0.1}, {"max_risk": 5}, {"alternatives": 0}, {"alternatives": 99}], ids=str
)
def test_bad_options_are_refused(efforts, options):
    with pytest.raises(InputError, match="--"):
        efforts["fast"].reduce(SOURCE, **options)
