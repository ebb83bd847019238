"""Shortening subtitles: a cue's markup, the sentences that run over cues, each cue's limit, and its lines."""
