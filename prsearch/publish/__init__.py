"""The second step of a write: the store into the engine. Learn, assemble, commit."""
