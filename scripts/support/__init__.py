"""Code shared by the scripts and the tests."""
