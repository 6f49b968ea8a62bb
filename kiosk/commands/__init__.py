"""Commands that talk to a server. `app.cli` loads each only when it is called."""
