"""The signing page names every module that it needs, and no other."""

import re
from urllib.parse import urljoin


async def test_the_signing_page_preloads_exactly_what_it_imports(agent):
    origin = (await agent.caller(await agent.deposit())).origin
    page = (await agent.http.get(f"{origin}/sign")).text
    unread, imported = re.findall(r'<script type="module" src="/static/(.*?)"', page), set()
    while unread:
        path = unread.pop()
        source = (await agent.http.get(f"{origin}/static/{path}")).raise_for_status().text
        named = re.findall(r'^import .* from "(.*?)";', source, re.MULTILINE)
        found = {urljoin(f"/{path}", each)[1:] for each in named}
        unread += found - imported
        imported |= found
    assert set(re.findall(r'rel="modulepreload" href="/static/(.*?)"', page)) == imported != set()
