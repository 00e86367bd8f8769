import pytest

from prsearch.text.prose import own_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mine\n> theirs\n >> nested\nmine", "mine mine"),
        ("mine\n```sh\ncode\n~~~\n```\nmine", "mine mine"),
        ("mine\n````\n```\ncode", "mine"),
        ("mine\n\n    code\n\tcode", "mine"),
        ("```code``` mine `code` `abc1234`", "… mine … abc1234"),
        ("a <!-- b --> c", "a c"),
        ("a <blockquote>b<blockquote>c</blockquote>d</blockquote> e <PRE>f", "a e"),
        ("a --> b", "a --> b"),
    ],
)
def test_quotations_and_code_are_left_out(text, words):
    assert own_words(text).split() == words.split()
