"""A Polymarket user with a key of their own, who speaks to the stand-ins as a client does."""

import base64
import hmac
import json
import secrets
import time

from eth_account import Account
from eth_account.messages import encode_typed_data
from eth_utils import keccak, to_hex

from sandbox.abi import calldata

UNIT, UNLIMITED, ZERO = 10**6, 2**256 - 1, "0x" + "00" * 32
ORDER = (
    "uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,"
    "uint256 takerAmount,uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,"
    "bytes32 builder"
)
WRAPPER = (
    "Order contents,string name,string version,uint256 chainId,address verifyingContract,"
    "bytes32 salt"
)


def typed(domain, message, **types):
    fields = {
        name: [dict(zip(("type", "name"), each.split(), strict=True)) for each in text.split(",")]
        for name, text in types.items()
    }
    return encode_typed_data(domain, fields, message)


def hmac_headers(prefix, key, credentials, method, path, body):
    now = str(int(time.time()))
    secret = base64.urlsafe_b64decode(credentials["secret"])
    digest = hmac.digest(secret, f"{now}{method}{path}{body}".encode(), "sha256")
    return {
        f"{prefix}API_KEY": key,
        f"{prefix}PASSPHRASE": credentials["passphrase"],
        f"{prefix}TIMESTAMP": now,
        f"{prefix}SIGNATURE": base64.urlsafe_b64encode(digest).decode(),
    }


class Trader:
    def __init__(self, levers, http):
        self.levers, self.http, self.at, self.chain = levers, http, levers.at, levers.chain
        self.key = Account.create()
        self.address, self.signature_type = self.key.address, 3
        self.wallet = levers.contracts.wallet_of(self.address)
        self.credentials = self.attest("POST", "/auth/api-key").json()
        self.builder = self.clob("POST", "/auth/builder-api-key").json()

    def get(self, service, path, **query):
        return self.http.get(self.levers.url(service) + path, params=query).json()

    def attest(self, method, path, key=None, age=0):
        now = str(int(time.time()) - age)
        words = "This message attests that I control the given wallet"
        message = typed(
            {"name": "ClobAuthDomain", "version": "1", "chainId": 31338},
            {"address": self.address, "timestamp": now, "nonce": 0, "message": words},
            ClobAuth="address address,string timestamp,uint256 nonce,string message",
        )
        headers = {"POLY_ADDRESS": self.address, "POLY_TIMESTAMP": now, "POLY_NONCE": "0"}
        headers["POLY_SIGNATURE"] = to_hex((key or self.key).sign_message(message).signature)
        return self.http.request(method, self.levers.url("clob") + path, headers=headers)

    def clob(self, method, path, body=None, **query):
        text, key = "" if body is None else json.dumps(body), self.credentials["apiKey"]
        headers = hmac_headers("POLY_", key, self.credentials, method, path, text)
        headers["POLY_ADDRESS"] = self.address
        url = self.levers.url("clob") + path
        return self.http.request(method, url, headers=headers, content=text, params=query)

    def as_builder(self, service, method, path, text=""):
        headers = hmac_headers(
            "POLY_BUILDER_", self.builder["key"], self.builder, method, path, text
        )
        url = self.levers.url(service) + path
        return self.http.request(method, url, headers=headers, content=text)

    def submit(self, **body):
        """The relayed transaction, or the refusal."""
        body |= {"from": self.address, "to": self.at.wallet_factory}
        reply = self.as_builder("relayer", "POST", "/submit", json.dumps(body)).json()
        if "error" in reply:
            return reply
        return self.get("relayer", f"/v1/account/transactions/{reply['transactionID']}")

    def batch(self, *calls, key=None, seconds=600):
        """Each call is a target, a signature and its arguments."""
        path = "/v1/account/transactions/params"
        nonce = self.get("relayer", path, address=self.address, type="WALLET")["nonce"]
        encoded = [{"target": to, "value": "0", "data": to_hex(calldata(*r))} for to, *r in calls]
        terms = {"deadline": str(self.chain.now() + seconds), "calls": encoded}
        message = typed(
            self._wallet_domain(),
            {"wallet": self.wallet, "nonce": nonce, **terms},
            Batch="address wallet,uint256 nonce,uint256 deadline,Call[] calls",
            Call="address target,uint256 value,bytes data",
        )
        signature = to_hex((key or self.key).sign_message(message).signature)
        params = {"depositWallet": self.wallet, **terms}
        return self.submit(
            type="WALLET", nonce=nonce, signature=signature, depositWalletParams=params
        )

    def allow(self, spender, ledger):
        return self.batch(
            (self.at.pusd, "approve(address,uint256)", spender, UNLIMITED),
            (ledger, "setApprovalForAll(address,bool)", spender, True),
        )

    def sign_order(self, slug, side, gives, gets, *, key=None, expiration=0):
        """The order's id, and the order as it is posted."""
        market, key = self.levers.markets[slug], key or self.key
        domain = {
            "name": "Polymarket CTF Exchange",
            "version": "3" if market.version == "v2" else "2",
            "chainId": 31338,
            "verifyingContract": self.at.exchange_of(market),
        }
        order = {
            "salt": secrets.randbits(52),
            "maker": self.wallet,
            "signer": self.wallet if self.signature_type == 3 else self.address,
            "tokenId": str(market.token_ids[0]),
            "makerAmount": str(gives),
            "takerAmount": str(gets),
            "side": ["BUY", "SELL"].index(side),
            "signatureType": self.signature_type,
            "timestamp": str(int(time.time() * 1000)),
            "metadata": ZERO,
            "builder": ZERO,
        }
        plain = typed(domain, order, Order=ORDER)
        signature = key.sign_message(plain).signature
        if self.signature_type == 3:
            contents = {"contents": order, **self._wallet_domain(), "salt": ZERO}
            wrapper = typed(domain, contents, TypedDataSign=WRAPPER, Order=ORDER)
            tail = plain.header + plain.body + f"Order({ORDER})".encode() + b"\x00\xba"
            signature = key.sign_message(wrapper).signature + tail
        order |= {"side": side, "expiration": str(expiration), "signature": to_hex(signature)}
        return to_hex(keccak(b"\x19\x01" + plain.header + plain.body)), order

    def post(self, order, kind="GTC", **extra):
        body = {"order": order, "owner": self.credentials["apiKey"], "orderType": kind, **extra}
        return self.clob("POST", "/order", body).json()

    def order(self, slug, side, gives, gets, kind="GTC", **options):
        return self.post(self.sign_order(slug, side, gives, gets, **options)[1], kind)

    def _wallet_domain(self):
        wallet = {"name": "DepositWallet", "version": "1", "chainId": 31338}
        return wallet | {"verifyingContract": self.wallet}
