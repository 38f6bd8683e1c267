"""PyPI's client, driven by lines of JSON so that it runs the same tests as npm's clients."""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(url: str, rider: str) -> None:
    http = httpx2.AsyncClient(headers={"x-user-id": rider}, timeout=60)
    async with http, Client(streamable_http_client(url, http_client=http)) as client:
        print(json.dumps(client.protocol_version), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            method, *arguments = json.loads(line)
            result = await getattr(client, method)(*arguments)
            print(result.model_dump_json(by_alias=True, exclude_none=True), flush=True)


asyncio.run(main(*sys.argv[1:]))
