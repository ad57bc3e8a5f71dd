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
