"""The report as one offline page, and the summary for notebooks."""
