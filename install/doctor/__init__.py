"""`hedgerow doctor`: is the agent really guarded?"""
