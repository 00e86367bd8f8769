"""The pull requests that `serve` shows until something is indexed.

The repository, its people and all that they say are invented.
"""

from pathlib import Path

SAMPLE_FILE = Path(__file__).with_name("pulls.json")
