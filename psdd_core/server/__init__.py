"""The app's server: its start, and the pool of workers that does its heavy work."""
