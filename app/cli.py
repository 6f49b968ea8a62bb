"""The `rdlrr` command of the full install: the client's commands, and those that need the server's code."""

from app.problems import Problem
from kiosk.cli import CLIENT_COMMANDS, Rdlrr

SERVER_COMMANDS = {
    "admin-key": "Make a new admin key, on the server's machine.",
    "backup": "Write an encrypted archive of the site.",
    "demo": "See it work on sample faces.",
    "evaluate": "Measure accuracy on your own photos.",
    "models": "Fetch and check the pretrained weights.",
    "rebuild": "Make the model again from the stored faces.",
    "reencrypt": "Change the encryption key.",
    "restore": "Restore a site from an archive.",
    "secrets": "Make the secrets for Docker Compose.",
    "serve": "Run the server.",
    "settings": "List the server's settings.",
}

main = Rdlrr({"app.commands": SERVER_COMMANDS, "kiosk.commands": CLIENT_COMMANDS}, Problem)

if __name__ == "__main__":
    main(prog_name="rdlrr")
