"""Sources that live on a forge: what to fetch from `prsearch.forges`, when, and how it is kept.

syncer        one run for one repository
passes        its three passes, which move the cursor
repositories  which synced repository an address means
payloads      from what was fetched to records, offline
refresh       the server's thread, which gives each source a turn
inbox         what webhooks leave for that thread
"""
