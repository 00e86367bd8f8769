"""Pages with their markup."""
