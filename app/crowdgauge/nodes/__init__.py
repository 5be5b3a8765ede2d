"""Counting that other computers do: what they send, and how far it can be believed. No sockets here."""
