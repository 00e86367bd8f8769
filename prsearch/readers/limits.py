"""How much input is read. Each limit is far above real use, and refuses what would fill memory."""

MB = 1 << 20

MAX_FILE_BYTES = 256 * 1024 * MB  # also for all that one archive unpacks to
MAX_PAGE_CHARACTERS = 64 * MB
MAX_RECORD_CHARACTERS = 64 * MB  # one pull request in JSON, or one line of a log
MAX_ARCHIVE_DEPTH = 4  # a .tar.gz counts as two
MAX_UNPACK_RATIO = 500
UNPACKED_AT_ANY_RATIO = 128 * MB
MAX_DECOMPRESSOR_BYTES = 512 * MB
MAX_JSON_DEPTH = 64  # arrays and objects around a pull request
MAX_PROBLEMS = 10_000  # in one file
