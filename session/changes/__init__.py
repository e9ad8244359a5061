"""What changed on the disk during a run."""
