"""The default engine: a Whoosh index whose segments hold arrays that NumPy evaluates whole.

batch → inversion → segment → snapshot → matching, facets
writer and commits manage the folder; codec lets Whoosh itself read it.
"""

import warnings

with warnings.catch_warnings():
    # Compiling Whoosh warns of invalid escapes, which users can do nothing about.
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from prsearch.engines.whoosh.engine import WhooshEngine

__all__ = ["WhooshEngine"]
