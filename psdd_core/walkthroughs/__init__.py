"""What the player plays: drawings laid out once, and frames that say what to show in them."""
