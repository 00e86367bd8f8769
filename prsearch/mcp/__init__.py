"""Read-only tools for coding assistants, over the Model Context Protocol."""
