from prsearch.search.plain_words import words_to_mark

__all__ = ["words_to_mark"]
