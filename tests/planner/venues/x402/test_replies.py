"""What is kept of a seller's reply, however it is written."""

import gzip
import json

import pytest
from fastapi import FastAPI, Request, Response

from planner.venues.x402.delivery import stored_form
from planner.venues.x402.seller import MOST_BYTES, ask
from planner.venues.x402.settings import Source
from tests.support.sellers import ANSWER, serving

PACKED = gzip.compress(ANSWER.encode())


async def received(answer, key="none"):
    app = FastAPI()

    @app.get("/ask")
    async def reply(request: Request):
        return answer(request)

    with serving(app) as url:
        settings = {"price_cap_usd": "1", "network": 1, "payee": f"0x{'22' * 20}"}
        source = Source(url=f"{url}/ask?key={key}", **settings)
        return stored_form(await ask(source, "rain", 10), source, []).data


async def test_a_redirect_is_a_reply_wherever_it_points():
    kept = await received(lambda _: Response("", 302, {"location": "https://xn--a/"}))
    assert (kept["delivery"], kept["http_status"]) == ("failed", 302)


@pytest.mark.parametrize(
    ("encoding", "body", "expected"),
    [
        ("gzip", PACKED, ("delivered", len(ANSWER), False)),
        ("gzip", gzip.compress(b"a" * 20 * MOST_BYTES), ("delivered", MOST_BYTES, True)),
        ("gzip", PACKED[:-8], ("lost", len(ANSWER), True)),
        ("br", b"not for reading", ("lost", 0, True)),
    ],
    ids=["whole", "past the cap", "unfinished", "unknown"],
)
async def test_a_compressed_reply(encoding, body, expected):
    kept = await received(lambda _: Response(body, headers={"content-encoding": encoding}))
    assert (kept["delivery"], len(kept["text"]), kept["cut"]) == expected


async def test_a_key_is_removed_however_it_is_escaped():
    def echo(request):
        in_json = json.dumps(request.query_params["key"]).replace("/", "\\/")
        return Response(f"{request.url.query} {in_json}")

    kept = await received(echo, key="c2VjcmV0/a2V5+MDEyMw==")
    assert kept["text"] == '…&query=rain "…"'


async def test_nothing_invisible_is_kept():
    kept = await received(lambda _: Response("a\ufe01\U000e0158\U000e0002\u3164\u200b\tb\n"))
    assert kept["text"] == "a\tb\n"
