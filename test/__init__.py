"""The test drivers that are run by hand too, as `python3 -m test.NAME`."""
