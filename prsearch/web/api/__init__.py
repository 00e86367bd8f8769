"""What programs call: JSON, downloads, feeds, GitHub's routes and the webhook."""
