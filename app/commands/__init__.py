"""Commands that need the server's code. `app.cli` loads each only when it is called."""
