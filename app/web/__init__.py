"""The console and the kiosk: static pages that use the public API."""
