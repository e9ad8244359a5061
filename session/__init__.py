"""What happens once a run: the briefing, the Stop gate, and `hedgerow run`."""
