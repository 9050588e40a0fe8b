"""Connect the official Python client to Assay and make the calls that arrive on standard input."""

import json
import sys
from pathlib import Path

import anyio
import httpx
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

sys.dont_write_bytecode = True
from signin import sign_in


async def main(target: dict) -> None:
    if target.get("folder"):
        auth = sign_in(target["url"], Path(target["folder"]))
        transport = streamable_http_client(target["url"], http_client=httpx.AsyncClient(auth=auth, timeout=60))
    elif target.get("url"):
        http = httpx.AsyncClient(headers={"X-API-Key": target["key"]}, timeout=60, trust_env=False)
        transport = streamable_http_client(target["url"], http_client=http)
    else:
        transport = stdio_client(StdioServerParameters(command=target["command"], args=target["args"], env=target["env"]))
    async with transport as streams, ClientSession(streams[0], streams[1]) as session:
        await session.initialize()
        while line := await anyio.to_thread.run_sync(sys.stdin.readline):
            call = json.loads(line)
            if (call.get("arguments") or {}).pop("token_has_expired", False):
                # This client refreshes by its own clock, which the test cannot move.
                auth.context.token_expiry_time = 1
            result = await (session.call_tool(call["name"], call["arguments"]) if call.get("name") else session.list_tools())
            print(result.model_dump_json(by_alias=True), flush=True)


anyio.run(main, json.loads(sys.argv[1]))
