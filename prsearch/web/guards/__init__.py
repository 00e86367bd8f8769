"""What every request passes, whether it is for a page or the API."""
