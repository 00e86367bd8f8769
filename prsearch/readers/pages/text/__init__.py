"""Pages that an extractor, a clipper or the clipboard turned into text or Markdown."""
