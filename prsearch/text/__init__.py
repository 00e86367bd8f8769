"""Text as the index sees it: the tokenizer, snippets and globs."""
