"""A company's network on loopback: its certificate authority, TLS servers and proxies.

Only these proxies know a name that ends in `.test`, so an answer from one came through them.
"""

import asyncio
import base64
import ipaddress
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM
SOCKS_NOT_ALLOWED = 2


class Authority:
    def __init__(self, folder):
        self._folder, self._key = folder, ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name.from_rfc4514_string("CN=Company authority")
        self.file = folder / "authority.pem"
        self.file.write_bytes(self._sign(self._name, self._key, x509.BasicConstraints(True, 0)))

    def server(self, *, expired=False):
        key, file = ec.generate_private_key(ec.SECP256R1()), self._folder / "server.pem"
        names = [*map(x509.DNSName, ("node.test", "api.test"))]
        names.append(x509.IPAddress(ipaddress.ip_address("127.0.0.1")))
        subject = x509.Name.from_rfc4514_string("CN=Server")
        certificate = self._sign(subject, key, x509.SubjectAlternativeName(names), expired)
        private = key.private_bytes(
            PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        file.write_bytes(certificate + private)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        return context

    def _sign(self, subject, key, extension, expired=False):
        end = datetime.now(UTC) + timedelta(days=-1 if expired else 1)
        return (
            x509.CertificateBuilder(
                self._name, subject, key.public_key(), x509.random_serial_number()
            )
            .not_valid_before(end - timedelta(days=7))
            .not_valid_after(end)
            .add_extension(extension, critical=False)
            .sign(self._key, hashes.SHA256())
            .public_bytes(PEM)
        )


class Network:
    """Each method starts a server, and returns its port."""

    def __init__(self, folder):
        self.authority = Authority(folder)
        # The host of each request that a proxy passed on.
        self.passed = []
        self._servers, self._handlers = [], set()

    async def in_front_of(self, url, tls):
        async def relay(reader, writer):
            await _join(reader, writer, urlsplit(url).port)

        return await self._listen(relay, tls)

    async def proxy(self, scheme, login=None):
        speak = self._socks if scheme.startswith("socks") else self._http
        tls = self.authority.server() if scheme == "https" else None
        return await self._listen(partial(speak, login), tls)

    async def silent(self):
        return await self._listen(lambda reader, _writer: reader.read())

    async def aclose(self):
        for server in self._servers:
            server.close()
        for handler in self._handlers:
            handler.cancel()
        await asyncio.gather(*self._handlers, return_exceptions=True)

    async def _listen(self, speak, tls=None):
        async def handle(reader, writer):
            self._handlers.add(asyncio.current_task())
            try:
                with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
                    await speak(reader, writer)
            finally:
                writer.transport.abort()

        self._servers.append(await asyncio.start_server(handle, "127.0.0.1", 0, ssl=tls))
        return self._servers[-1].sockets[0].getsockname()[1]

    def _allows(self, host):
        allowed = host.endswith(".test") and host != "forbidden.test"
        self.passed += [host] * allowed
        return allowed

    async def _http(self, login, reader, writer):
        head = await reader.read(1)
        if not head.isalpha():
            return writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        head += await reader.readuntil(b"\r\n\r\n")
        method, target, _ = head.decode().split(" ", 2)
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if login and base64.b64encode(login.encode()) not in head:
            # As tinyproxy does, with another status for a wrong login than for none.
            wrong = b"proxy-authorization" in head.lower()
            return writer.write(b"HTTP/1.1 %d Who\r\n\r\n" % (401 if wrong else 407))
        if not self._allows(url.hostname):
            return writer.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            return await _join(reader, writer, url.port)
        # The next request on this connection would need the same rewriting.
        head = head.replace(f"http://{url.netloc}".encode(), b"", 1).replace(
            b"keep-alive", b"close"
        )
        return await _join(reader, writer, url.port, head)

    async def _socks(self, login, reader, writer):
        """RFC 1928 and 1929."""

        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        if await reader.readexactly(1) != b"\5":
            return None
        method = 2 if login else 0
        if method not in await counted():
            return writer.write(b"\5\xff")
        writer.write(bytes([5, method]))
        if login:
            await reader.readexactly(1)
            if b":".join([await counted(), await counted()]).decode() != login:
                return writer.write(b"\1\1")
            writer.write(b"\1\0")
        by_name = await reader.readexactly(4) == b"\5\1\0\3"
        host = (await counted()).decode() if by_name else ""
        code = 0 if self._allows(host) else SOCKS_NOT_ALLOWED
        writer.write(bytes([5, code, 0, 1]) + bytes(6))
        return code or await _join(reader, writer, int.from_bytes(await reader.readexactly(2)))


async def _join(reader, writer, port, first=b""):
    answers, upstream = await asyncio.open_connection("127.0.0.1", port)
    upstream.write(first)
    try:
        await asyncio.gather(_pipe(reader, upstream), _pipe(answers, writer))
    finally:
        upstream.close()


async def _pipe(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()
