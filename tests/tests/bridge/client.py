"""client.py app|browser SERVER...: drives the desktop with the official client, and prints the protocol."""

import asyncio
import base64
import json
import re
import sys

from mcp import Client, StdioServerParameters


async def main(with_browser, command, *arguments):
    async with Client(StdioServerParameters(command=command, args=arguments)) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(f"desktop_{tool}", arguments)
            assert not result.is_error, result
            return result.content

        assert "desktop_type" in [tool.name for tool in (await client.list_tools()).tools]
        await call("wait_for", window="form", timeout_ms=60000)
        listed = json.loads((await call("windows"))[0].text.splitlines()[2])
        form = next(window for window in listed["windows"] if window["title"] == "Form")
        (x, y), (width, height) = form["at"], form["size"]
        await call("type", window="form", text="Zoë from Python")
        await call("mouse", action="click", x=x + width / 2, y=y + height - 30)
        await call("wait_for", window="form", text="Greeted Zoë", timeout_ms=60000)
        assert base64.b64decode((await call("screenshot"))[1].data).startswith(b"\x89PNG")

        if with_browser:
            await call("browser_open", url="http://localhost:8000/login")
            page = (await call("browser_read"))[0].text

            def ref(element):
                return int(re.search(rf"\[(\d+)\] {element}", page)[1])

            await call("browser_type", ref=ref('textbox "User"'), text="python")
            await call("browser_type_secret", ref=ref('textbox "Password"'), name="site")
            assert "Signed in" in (await call("browser_click", ref=ref('button "Sign in"')))[0].text
        print(client.protocol_version)


asyncio.run(main(sys.argv[1] == "browser", *sys.argv[2:]))
