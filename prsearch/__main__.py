"""The program's entry point."""


def run() -> None:
    try:
        from prsearch.cli import main

        main(prog_name="prsearch")
    except KeyboardInterrupt:  # during the imports; later ones are Click's
        raise SystemExit("Aborted!") from None


if __name__ == "__main__":
    run()
