"""The first step of a write: files, clones and forges into the store."""
