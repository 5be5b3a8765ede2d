"""MQTT, webhooks and metrics. None of them can hold counting up."""
