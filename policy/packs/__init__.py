"""PackRule packs: named tables of rules against what cannot be undone. `match.py` is the way in."""
