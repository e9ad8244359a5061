"""What an agent is told at the start of a run."""
