"""From the bytes of a file to records: what each source says, before any cleaning."""
