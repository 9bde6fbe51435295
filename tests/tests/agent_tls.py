"""An https endpoint that keeps its connections, and prints each request with the client's port."""

import json
import ssl
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = {"choices": [{"finish_reason": "stop", "message": {"content": '{"kind": "none"}'}}]}


class Endpoint(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_HEAD(self):
        self.answer(b"")

    def do_POST(self):
        self.answer(json.dumps(ANSWER).encode())

    def answer(self, body):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        seen = {"port": self.client_address[1], "key": self.headers["Authorization"], "body": sent}
        print(json.dumps(seen), flush=True)

    def log_message(self, *_):
        pass


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("cert.pem", "key.pem")
server = ThreadingHTTPServer(("127.0.0.1", 8443), Endpoint)
server.socket = context.wrap_socket(server.socket, server_side=True)
print("ready", flush=True)
server.serve_forever()
