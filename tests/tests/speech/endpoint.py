"""Stands in for a hosted transcription service. It hears the file "reply", and fails while there is none."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with Path("uploads").open("a", encoding="utf-8") as uploads:
            fields = body.split(b"RIFF")[0].decode()
            print(json.dumps({"key": self.headers["Authorization"], "fields": fields}), file=uploads)
        reply = Path("reply")
        answer = {"text": reply.read_text()} if reply.exists() else {"error": {"message": "out of order"}}
        self.send_response(200 if reply.exists() else 400)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 0), Handler)
print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
server.serve_forever()
