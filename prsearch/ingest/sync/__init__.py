"""Sources that live on a forge: what to fetch from `prsearch.forges`, and how it is stored."""
