"""`rdlrr serve`."""

import asyncio

import click
import uvicorn

from app.access.keys import ensure_admin
from app.api.connections import TimedProtocol, raise_handle_limit
from app.gallery.rebuild import prepare
from app.logs import configure_logs
from app.main import lasting_app, open_gallery
from app.problems import Problem
from app.settings import Settings

DRAIN_SECONDS = 8  # within the ten that Docker allows


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 listens to the network.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--workers", default=1, show_default=True, type=click.IntRange(1), help="Processes; each holds the model."
)
def command(host: str, port: int, workers: int) -> None:
    """Migrate the database and run the server. `rdlrr settings` lists the variables that set it up.

    It speaks plain HTTP. Put a TLS proxy in front of it before a network can reach it, and set
    FORWARDED_ALLOW_IPS to the proxy's address. The proxy must pass Host, set X-Forwarded-For and
    X-Forwarded-Proto, accept uploads of 1 GiB, and wait ten minutes for an answer. Use /healthz for liveness
    and /readyz for readiness. Neither answers during an upgrade.

    Give all replicas the same settings. Their PostgreSQL user must own one empty database. A failover can
    undo the latest suspensions and erasures, unless replication is synchronous. A server exits if its
    database is away when it starts.

    Each worker keeps its own rate limits and metrics. For whole metrics, run servers on separate ports.
    A process holds up to 2,730 connections, or a third of `ulimit -Hn` if that is less.

    On SIGTERM, running requests get eight seconds. The next server does a dropped training again.
    """
    settings = Settings.load()
    configure_logs(settings.log_level)
    asyncio.run(_require_free(host, port))
    gallery = open_gallery(settings)
    prepare(gallery)
    configured = settings.admin_key.get_secret_value() if settings.admin_key else None
    new_key = ensure_admin(gallery.database, configured)

    if settings.input == "photos":
        for missing in (file for file in gallery.weights.status() if file.path is None):
            click.echo(f"No {missing.purpose} weights. {missing.advice}")
        if gallery.reader.detector_name:
            click.echo(f"Finding faces with {gallery.reader.detector_name}.")
    console = f"{_origin(host, port)}/console"
    click.echo(f"Console: {console}")
    if new_key:
        click.echo(f"Admin key, good for one hour: {new_key}\nSign in: {console}#key={new_key}")
        click.echo("For a key that lasts, sign in or run `rdlrr admin-key`.")

    if workers > 1:
        gallery.database.close()
    raise_handle_limit()
    uvicorn.run(
        "app.main:worker" if workers > 1 else lasting_app(settings, gallery),
        factory=workers > 1,
        host=host,
        port=port,
        workers=workers,
        http=TimedProtocol,
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=130,  # longer than proxies keep an idle connection, so they close it first
        timeout_graceful_shutdown=DRAIN_SECONDS,
        timeout_worker_healthcheck=60,
    )


async def _require_free(host: str, port: int) -> None:
    """It does not listen yet, or a call to open a door could wait out a rebuild and then be obeyed."""
    try:
        server = await asyncio.get_running_loop().create_server(
            asyncio.Protocol, host, port, start_serving=False
        )
    except OSError as error:
        detail = f"Can't listen on {host}, port {port}. Stop what uses it, or choose another. ({error})"
        raise Problem(409, "cannot_listen", detail) from error
    server.close()


def _origin(host: str, port: int) -> str:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
