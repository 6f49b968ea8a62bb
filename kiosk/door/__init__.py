"""The door loop: frames go to the server, which decides."""
