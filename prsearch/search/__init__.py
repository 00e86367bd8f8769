"""The read path, which the page, the API and the CLI all call."""
