"""The co-writer: plans the next event, remembers the cast, and writes the sentence. Start at api.py."""
