"""The app for another WSGI server: `gunicorn prsearch.web.wsgi:app`.

PRSEARCH_CONFIG names the configuration file, which is otherwise ./config.toml.
"""

import atexit
import os
from pathlib import Path

from prsearch.config.loading import load_config
from prsearch.indexing.refresh import Refresher
from prsearch.upgrade import upgrade
from prsearch.web import create_app

_file = os.environ.get("PRSEARCH_CONFIG")
_config = load_config(Path(_file) if _file else None)

upgrade(_config)
app = create_app(_config)

_refresher = Refresher(_config)
_refresher.start()
atexit.register(_refresher.stop)
