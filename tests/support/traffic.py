"""What a browser profile's pages ask for, and what their policy stops them asking for."""

from urllib.parse import urlsplit

WATCH_POLICY = """
addEventListener("securitypolicyviolation", (event) =>
  policyViolated(`${event.effectiveDirective} ${event.blockedURI}`));
"""


class Traffic:
    def __init__(self):
        self.urls, self.bodies, self.violations = [], [], []

    @classmethod
    async def of(cls, profile):
        traffic = cls()
        profile.on("request", traffic._note)
        profile.on("page", lambda page: page.on("websocket", lambda it: traffic._open(it.url)))
        await profile.expose_function("policyViolated", traffic._violated)
        await profile.add_init_script(WATCH_POLICY)
        return traffic

    @property
    def hosts(self):
        return {urlsplit(url).netloc for url in self.urls} - {""}

    def fetched(self, name):
        return any(name in url for url in self.urls)

    def carried(self, secret):
        return any(secret in text for text in self.urls + self.bodies)

    def _violated(self, rule):
        self.violations.append(rule)

    def _note(self, request):
        self._open(request.url)
        self.bodies.append(request.post_data or "")

    def _open(self, url):
        self.urls.append(url)
