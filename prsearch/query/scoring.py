"""The constants of ranking that every engine shares. Field weights are in `prsearch.fields`."""

SATURATION = 1.8  # BM25's k1
OTHER_FORM = 0.5  # what an inflection counts for, against the form that was typed
COMPLETION = 0.5  # what a longer word counts for, while the last one is being typed
NEIGHBOURS = 0.15  # the bonus for two of the query's words that stand side by side
PINNED = 1e6  # more than any sum of words' scores
