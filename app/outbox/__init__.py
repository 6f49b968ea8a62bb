"""Sending what happens at doors to webhooks and MQTT brokers."""
