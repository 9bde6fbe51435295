"""Sends the request that Omatron sent, this time with the vendor's own SDK, and prints the reply's text.

Each SDK rejects an argument that it does not know, and validates the stand-in's reply.
"""

import json
import sys

provider, url = sys.argv[1:]
body = json.load(sys.stdin)

if provider == "anthropic":
    import anthropic

    claude = anthropic.Anthropic(base_url=url, api_key="dummy-key", _strict_response_validation=True)
    print(claude.messages.create(**body).content[0].text)
elif provider == "ollama":
    import ollama

    print(ollama.Client(url, headers={"authorization": "Bearer dummy-key"}).chat(**body).message.content)
else:
    import openai

    client = openai.OpenAI(base_url=f"{url}/v1", api_key="dummy-key", _strict_response_validation=True)
    print(client.chat.completions.create(**body).choices[0].message.content)
