"""Commands that talk to a server. `kiosk.cli` loads each only when it is called."""
