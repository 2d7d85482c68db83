"""WalletConnect's relay, on loopback. It checks who connects, and keeps what is not yet taken."""

import json
import secrets
import time
from base64 import urlsafe_b64decode
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import parse_qs, urlsplit

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

PROJECT_ID = "0123456789abcdef0123456789abcdef"
BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
PROPOSAL, PROPOSAL_ANSWER, SETTLEMENT, REQUEST, ANSWER = 1100, 1101, 1102, 1108, 1109


@dataclass
class Letter:
    sender: str
    data: dict
    expires_at: float
    # The clients that have acknowledged it.
    taken_by: set = field(default_factory=set)


def _decoded(part):
    return urlsafe_b64decode(part + "=" * (-len(part) % 4))


def client_id(token, audience):
    """The issuer of an EdDSA JWT that is its own, is meant for this relay and is still good."""
    signed, _, signature = token.rpartition(".")
    claims, number = json.loads(_decoded(signed.split(".")[1])), 0
    for digit in claims["iss"].removeprefix("did:key:z"):
        number = number * 58 + BASE58.index(digit)
    # Two bytes before the key name its kind.
    key = Ed25519PublicKey.from_public_bytes(number.to_bytes(34)[2:])
    key.verify(_decoded(signature), signed.encode())
    if claims["aud"] != audience or claims["exp"] < time.time():
        raise ValueError("This token is not for us.")
    return claims["iss"]


class Relay:
    def __init__(self):
        self.url, self.is_up = None, True
        # All that clients have asked of it, which is all that a relay can see.
        self.seen = []
        self._letters, self._unacknowledged = defaultdict(list), {}
        # Each connection's client and topics. Subscriptions end with the connection.
        self._clients, self._topics = {}, defaultdict(set)

    @property
    def variables(self):
        return {
            "WETINK_WALLETCONNECT_PROJECT_ID": PROJECT_ID,
            "WETINK_WALLETCONNECT_RELAY_URL": self.url,
        }

    def published(self, tag):
        return [it["params"] for it in self.seen if it["params"].get("tag") == tag]

    async def drop_browsers(self):
        """As a phone does to a browser that is not in front."""
        for socket in [each for each in self._topics if "origin" in each.request.headers]:
            await socket.close(1001)

    def admit(self, socket, request):
        query = parse_qs(urlsplit(request.path).query)
        if not self.is_up:
            return socket.respond(HTTPStatus.SERVICE_UNAVAILABLE, "Down")
        with suppress(KeyError, ValueError, InvalidSignature):
            if query["projectId"] == [PROJECT_ID]:
                self._clients[socket] = client_id(query["auth"][0], self.url)
                return None
        return socket.respond(HTTPStatus.UNAUTHORIZED, "Unknown project, or a bad token")

    async def talk(self, socket):
        with suppress(ConnectionClosed):
            async for text in socket:
                await self._take(socket, json.loads(text))
        self._topics.pop(socket, None)

    async def _take(self, socket, call):
        if "method" not in call:
            self._unacknowledged.pop(str(call["id"])).taken_by.add(self._clients[socket])
            return
        self.seen.append(call)
        result, topics, letters = self._carry_out(socket, call["method"], call["params"])
        await socket.send(json.dumps({"id": call["id"], "jsonrpc": "2.0", "result": result}))
        for letter in [each for topic in topics for each in self._letters[topic]]:
            await self._push(socket, letter)
        self._topics[socket].update(topics)
        for topic, message, tag in letters:
            now = time.time()
            data = {"topic": topic, "message": message, "publishedAt": int(now * 1000), "tag": tag}
            letter = Letter(self._clients[socket], data, now + call["params"]["ttl"])
            self._letters[topic].append(letter)
            # Of one client's connections, only the newest is served.
            listening = {self._clients[it]: it for it, its in self._topics.items() if topic in its}
            for each in listening.values():
                await self._push(each, letter)

    def _carry_out(self, socket, method, params):
        """The result, the topics that the caller now follows, and what it publishes."""
        match method:
            case "irn_subscribe":
                return secrets.token_hex(32), [params["topic"]], []
            case "irn_batchSubscribe":
                return [secrets.token_hex(32) for _ in params["topics"]], params["topics"], []
            case "irn_unsubscribe":
                self._topics[socket].discard(params["topic"])
                return True, [], []
            case "irn_publish":
                return True, [], [(params["topic"], params["message"], params["tag"])]
            case "wc_proposeSession":
                topic = params["pairingTopic"]
                return True, [topic], [(topic, params["sessionProposal"], PROPOSAL)]
            case "wc_approveSession":
                topic = params["sessionTopic"]
                answer = params["pairingTopic"], params["sessionProposalResponse"], PROPOSAL_ANSWER
                settlement = topic, params["sessionSettlementRequest"], SETTLEMENT
                return True, [topic], [answer, settlement]
        raise ValueError(f"The relay has no method {method}.")

    async def _push(self, socket, letter):
        client = self._clients[socket]
        if client == letter.sender or client in letter.taken_by or letter.expires_at < time.time():
            return
        # Nineteen digits, which a JavaScript number cannot hold.
        push_id = str(10**18 + secrets.randbelow(10**18))
        self._unacknowledged[push_id] = letter
        params = {"id": secrets.token_hex(32), "data": letter.data}
        call = {"id": push_id, "jsonrpc": "2.0", "method": "irn_subscription", "params": params}
        with suppress(ConnectionClosed):
            await socket.send(json.dumps(call))


@asynccontextmanager
async def running_relay():
    relay = Relay()
    async with serve(relay.talk, "127.0.0.1", 0, process_request=relay.admit) as server:
        relay.url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield relay
