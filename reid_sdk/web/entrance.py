"""The two small pages that a browser meets before it is let in. Both keep the search that its link holds."""

from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse

_HEAD = (
    '<!doctype html><html lang="en"><title>reid-sdk</title><meta name="color-scheme" content="light dark">'
    '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
)


def _address(request: Request) -> str:
    rest = request.url.remove_query_params("token").query
    return escape(f"/?{rest}" if rest else "/")


def onward(request: Request) -> HTMLResponse:
    """Asks for the same address again, less the token, as this site's own request.

    It is a page and not a redirect. If the link was clicked on another site, a redirect would still count as that
    site's request, and the browser would hold the cookie back.
    """
    address = _address(request)
    return HTMLResponse(
        f'{_HEAD}<meta http-equiv="refresh" content="0; url={address}"><a href="{address}">Open the gallery</a>'
    )


def token_form(request: Request) -> HTMLResponse:
    search = "".join(
        f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
        for name, value in request.query_params.multi_items()
        if name != "token"
    )
    problem = "That token is wrong." if "token" in request.query_params else "This gallery needs a token."
    return HTMLResponse(
        f"{_HEAD}<main><h1>reid-sdk</h1><p>{problem} It is at the end of the link that the server printed.</p>"
        f'<form action="/">{search}<label>Token <input name="token" type="password" required autofocus></label> '
        f'<button>Open</button></form><p>If this browser has been given it before, <a href="{_address(request)}">'
        "go on to the gallery</a>.</main>",
        401,
    )
