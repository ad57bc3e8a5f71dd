import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from novikoff.learning.cells import TextCells
from novikoff.learning.encoding import text as words
from novikoff.learning.encoding.text import TextTerm, split_texts
from tests.learning.runs import bits

TEXTS = ["The cat sat. The cat ran!", "the dog sat", "A dog ran, the dog sat", ""]


def features(term, texts):
    return term.apply(TextCells(np.zeros((len(texts), 1)), {0: texts}), True).toarray()


def test_texts_that_are_split_beforehand_give_the_same_bits():
    split = split_texts(TEXTS)
    ours, theirs = TextTerm.of(0, split[:3]), TextTerm.of(0, TEXTS[:3])
    assert ours.vocabulary == theirs.vocabulary
    assert bits(features(ours, split)) == bits(features(theirs, TEXTS))


def test_the_values_are_scikit_learn_s():
    ours = TextTerm.of(0, TEXTS)
    peer = TfidfVectorizer(
        sublinear_tf=True, ngram_range=(1, 2), token_pattern=r"\w+", vocabulary=ours.vocabulary
    ).fit(TEXTS)
    new = [*TEXTS, "the the the unknown dog"]
    np.testing.assert_allclose(features(ours, new), peer.transform(new).toarray())


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("这部电影非常好看", "好 看"),
        ("この映画はとても面白い", "面 白"),
        ("หนังเรื่องนี้สนุกมาก", "ม า"),
        ("iPhone很好", "iphone"),
        ("ＧＯＯＤ Straße", "good strasse"),
        ("cafe\u0301", "café"),
        ("यह फिल्म अच्छी है", "फिल्म अच्छी"),
        ("great👍", "👍"),
        ("ACGTTGCAACGTTGCAACGTTGCAGGGA", "ggga"),
    ],
)
def test_a_text_falls_into_words_in_any_script(text, term):
    assert term in words.terms_of(text)


def test_past_the_limit_the_commonest_terms_stay(monkeypatch):
    monkeypatch.setattr(words, "MOST_TERMS", 2)
    assert TextTerm.of(0, TEXTS).vocabulary == ["sat", "the"]


def test_ascii_falls_into_the_words_that_it_would_beside_other_letters():
    text = "".join(f"a{chr(code)}Z{code} " for code in range(128))
    assert words.terms_of(text) == words.terms_of(text + "\u00a0")


@pytest.mark.parametrize("texts", [[], [""], ["unknown", ""]])
def test_texts_with_no_known_term_are_rows_of_zeros(texts):
    term = TextTerm.of(0, TEXTS)
    np.testing.assert_array_equal(features(term, texts), np.zeros((len(texts), term.width)))


def test_a_weight_scales_the_pairs_against_the_words_and_leaves_the_length():
    term = TextTerm.of(0, TEXTS)
    (lighter,) = words.weigh_pairs([term], 0.5)
    expected = features(term, TEXTS[:3]) * [0.5 if " " in one else 1 for one in term.vocabulary]
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(features(lighter, TEXTS[:3]), expected)
