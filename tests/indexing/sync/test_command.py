"""prsearch sync"""

import pytest
from click.testing import CliRunner

from prsearch.cli import main

pytestmark = pytest.mark.usefixtures("token")


def run(folder, *arguments, config=""):
    arguments = [*arguments, "--config", str(folder.write_config(config))]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_a_synced_repository_is_remembered(github, folder):
    github.world.open("Old")
    github.world.advance(40 * 86400)
    github.world.open("New")
    first = run(folder, "sync", "pottery/kiln", "--since", "2024-02")
    assert (first.exit_code, folder.pulls().keys()) == (0, {2})
    assert first.stdout == "github.com/pottery/kiln is current: 1 fetched, in 6 requests\n"
    github.world.open("Newer")
    assert run(folder, "sync").exit_code == 0
    assert folder.pulls().keys() == {2, 3}


def test_one_failing_repository_does_not_stop_the_next(github, folder):
    github.world.open("First")
    result = run(folder, "sync", config='[sync]\nrepos = ["pottery/klin", "pottery/kiln"]')
    assert (result.exit_code, len(folder.pulls())) == (1, 1)
    assert "no repository pottery/klin" in result.stderr
    assert "no repository pottery/klin" in run(folder, "status").output
    removal = run(folder, "remove", "pottery/klin")
    assert removal.exit_code == 0, removal.output


@pytest.mark.parametrize("arguments", [[], ["kiln"], ["pottery/kiln", "--since", "lately"]])
def test_a_wrong_call_touches_nothing(github, folder, arguments):
    assert run(folder, "sync", *arguments).exit_code == 2
    assert not github.requests
    assert not folder.config.index.exists()


def test_a_token_pasted_into_the_configuration_is_not_repeated(folder):
    result = run(folder, "sync", config='[[sync.hosts]]\nname = "a.test"\ntoken_env = "ghp_hush"')
    assert result.exit_code == 2
    assert "name of an environment variable" in result.stderr
    assert "hush" not in result.stderr
