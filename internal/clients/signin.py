"""What a host application gives the official Python client for OAuth: storage, and a way to a browser."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import anyio
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import OAuthClientInformationFull, OAuthClientMetadata, OAuthToken


class Storage:
    """Writes the client's state to a folder, as mcp-remote does. Each run starts without any."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    async def get_tokens(self) -> None:
        return None

    async def get_client_info(self) -> None:
        return None

    async def set_tokens(self, tokens: OAuthToken) -> None:
        (self.folder / "tokens.json").write_text(tokens.model_dump_json())

    async def set_client_info(self, client: OAuthClientInformationFull) -> None:
        (self.folder / "client_info.json").write_text(client.model_dump_json())


def sign_in(url: str, folder: Path) -> OAuthClientProvider:
    answer: dict[str, list[str]] = {}

    class Callback(BaseHTTPRequestHandler):
        timeout = 1

        def do_GET(self) -> None:
            answer.update(parse_qs(urlparse(self.path).query))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'<link rel="icon" href="data:,">Authorization successful')

    server = HTTPServer(("127.0.0.1", 0), Callback)

    async def open_browser(address: str) -> None:
        (folder / "authorize").write_text(address + "\n")

    async def wait_for_code() -> tuple[str, str]:
        while not answer:
            await anyio.to_thread.run_sync(server.handle_request)
        return answer["code"][0], answer["state"][0]

    metadata = OAuthClientMetadata(client_name="Python client", redirect_uris=[f"http://127.0.0.1:{server.server_port}/callback"])
    return OAuthClientProvider(url, metadata, Storage(folder), open_browser, wait_for_code)
