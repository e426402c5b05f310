"""Pictures, plots and the wording of steps."""
