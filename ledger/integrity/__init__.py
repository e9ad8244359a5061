"""The parts of `verify` and `checkpoint`: the chain, notes, anchors and signatures."""
