import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from novikoff.learning.encoding import Vocabulary, words

TEXTS = ["The cat sat. The cat ran!", "the dog sat", "A dog ran, the dog sat", ""]


def test_the_values_are_scikit_learn_s():
    ours = Vocabulary.fit(TEXTS)
    peer = TfidfVectorizer(
        sublinear_tf=True, ngram_range=(1, 2), token_pattern=r"\w+", vocabulary=ours.terms
    ).fit(TEXTS)
    new = [*TEXTS, "the the the unknown dog"]
    np.testing.assert_allclose(ours.apply(new).toarray(), peer.transform(new).toarray())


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
    assert Vocabulary.fit(TEXTS).terms == ["sat", "the"]
