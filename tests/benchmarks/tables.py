def print_table(header, rows):
    """As Markdown, ready for the docs."""
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
