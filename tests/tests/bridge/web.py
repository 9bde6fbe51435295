"""A small site. Chromium takes every NAME.localhost for this machine, so one server is many sites."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DENIED = "http://denied.localhost:8000/private"
LOGIN = """<title>Sign in</title><h1>Welcome</h1><form method=post action=/session>
<label>User <input name=user></label> <label>Password <input id=p name=password type=password></label>
<label>Plan <select name=plan><option>Free<option>Pro</select></label>
<button type=button onclick="p.type='text'">Show</button> <button>Sign in</button></form>"""
PAGES = {
    "/login": LOGIN,
    "/framed": "<title>Outer</title><iframe src=http://other.localhost:8000/login></iframe>",
    "/exits": f"""<title>Exits</title><a href={DENIED}>link</a> <a href=/redirect>redirect</a>
        <a href={DENIED} target=_blank>tab</a> <button onclick="window.open('{DENIED}')">popup</button>
        <button onclick="location='{DENIED}'">script</button> <iframe src={DENIED}></iframe>
        <a href=/login target=_blank>allowed tab</a> <a href=/file download>download</a>
        <input type=file aria-label=upload>
        <button onclick="document.title=confirm('Really?')">erase</button>""",
}


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer("", PAGES.get(self.path, "<title>Other</title>"))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.answer(body, f"<title>Signed in</title><p>You sent {body}")

    def answer(self, body, page):
        with Path.home().joinpath("requests").open("a") as log:
            print(self.headers["Host"], self.path, body, file=log)
        self.send_response(302 if self.path == "/redirect" else 200)
        self.send_header("Location", DENIED)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 8000), Site)
print("ready", flush=True)
server.serve_forever()
