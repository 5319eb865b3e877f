"""One module for each format. They only format what the passes computed."""
