"""Shipped models and the icon; read them with importlib.resources."""
