"""The engine for a cluster. docs/opensearch.md describes it.

Nothing is imported here, so that a worker process can encode documents without loading the client.
"""
