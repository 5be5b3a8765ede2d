"""One HTTP request to an address of the user's. Neither a redirect nor a proxy can lead it to another
host.
"""

import base64
import http.client
from contextlib import closing
from urllib.parse import quote, unquote, urlsplit

from crowdgauge import __version__
from crowdgauge.outputs.failures import cause

_TIMEOUT_S = 10


def request(address: str, body: bytes | None = None) -> int | str:
    """The answer's status, or why there was none. Without a body it is a GET."""
    target, headers = urlsplit(address), {"User-Agent": f"crowdgauge/{__version__}"}
    headers |= {"Content-Type": "application/json"} if body else {}
    if target.username:
        login = unquote(f"{target.username}:{target.password or ''}")
        headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
    path = quote((target.path or "/") + (target.query and f"?{target.query}"), "%/?&=:@!$'()*+,;")
    kind = http.client.HTTPSConnection if target.scheme == "https" else http.client.HTTPConnection
    try:
        with closing(
            kind(target.hostname or "", target.port or kind.default_port, timeout=_TIMEOUT_S)
        ) as link:
            link.request("POST" if body else "GET", path, body, headers)
            return link.getresponse().status
    except (OSError, http.client.HTTPException) as error:
        return cause(error)
