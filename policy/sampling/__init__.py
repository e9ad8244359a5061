"""Stand for very many paths by a few, without losing any that a scope treats differently.

A glob or a `find` may match more paths than can be judged one by one. The scopes divide a tree
into regions, in each of which all paths get the same ruling. A sample holds:
- the first paths of each region, and then a stand-in that is partly UNKNOWN for the rest of it;
- every link, every place at which a region starts, and every folder above a restricted one;
- what lies beside a closed place, as a command may get from the one name to the other.
So a big folder uses up its own share, and no other.
"""
