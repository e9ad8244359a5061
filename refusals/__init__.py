"""What agents were refused, why, and which instruction to fix."""
