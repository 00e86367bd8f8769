"""HTTP clients for GitHub and Gitea. They fetch payloads, and neither read nor keep them."""
