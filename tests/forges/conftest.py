from tests.forges.fixtures import github, no_outside_world

__all__ = ["github", "no_outside_world"]
