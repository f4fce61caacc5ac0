import time
from pathlib import Path

import click

from crawler.core.clock import DAY, stamp
from crawler.core.errors import InputError
from registry.cli.options import FOLDER, SIGNATURE_AGENT
from registry.formats.output import binary_output, text_output


@click.command("signing-key")
@click.argument("key_file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--signature-agent", type=SIGNATURE_AGENT, required=True, help="The https origin that will publish it.")
@click.option("--publish", type=FOLDER, default="publish", show_default=True, help="A folder for the public files.")
@click.option("--days", type=click.IntRange(1, 3650), default=365, show_default=True, help="How long they are valid.")
def command(key_file: Path, signature_agent: str, publish: Path, days: int) -> None:
    """Make a key for signing requests, and the files to publish.

    A KEY_FILE that exists is kept, and only the public files are made again.

    \b
    Example:
      tld-census signing-key crawler.pem --signature-agent https://crawler.example.org
    """
    from crawler.http.signing import CLOCK_SKEW_SECONDS, DIRECTORY_PATH, SigningKey

    if key_file.resolve().is_relative_to(publish.resolve()):
        raise InputError(f"{key_file} is secret, and cannot be inside the folder to publish")
    directory_file, headers_file = publish / DIRECTORY_PATH.lstrip("/"), publish / "headers.txt"
    try:
        directory_file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{publish}: cannot be made ({error.strerror})") from error
    is_new = not key_file.exists()
    key = SigningKey.create(key_file) if is_new else SigningKey.load(key_file)
    created = int(time.time()) - CLOCK_SKEW_SECONDS
    expires = created + days * DAY
    body, headers = key.directory(signature_agent, created, expires)
    with binary_output(directory_file) as stream:
        stream.write(body)
    with text_output(headers_file) as file:
        file.writelines(f"{name}: {value}\n" for name, value in headers.items())
    click.echo(
        f"{'Made' if is_new else 'Kept'} the key {key_file}, whose id is {key.id}. Keep that file secret.\n"
        f"Serve {directory_file}\n"
        f"  at {signature_agent}{DIRECTORY_PATH}\n"
        f"  with the headers in {headers_file}, which are valid until {stamp(expires)[:10]}.\n"
        f"Then crawl with --signing-key {key_file} --signature-agent {signature_agent}"
    )
