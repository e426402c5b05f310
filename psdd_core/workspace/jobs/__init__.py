"""The functions that worker processes run for the pages."""
