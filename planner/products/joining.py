"""Adding a wallet to an account, which takes two signatures that arrive together.

The wallet's own keeps anyone from taking an address that is not theirs. That of a wallet already in
the account keeps a misled agent from letting a stranger in. Neither is stored before the other has
come, so someone who is sent a link to a stranger's account cannot finish it.
"""

from dataclasses import dataclass

from planner import registry
from planner.config.catalog import Chain
from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.addresses import family_of
from planner.inputs.siwe import siwe_message
from planner.lifecycle.linking import require_wallet
from planner.products.personal_signatures import check_personal_signature
from planner.store.accounts import require_checkable
from planner.store.connections import NONCE_SECONDS, ConnectRequest
from planner.store.memberships import Signer

NEW_WALLET = (
    "Add this wallet to the Wetink account of {account}. Sign only if that account is yours. "
    "This moves no money."
)
APPROVAL = (
    "Let {new} into your Wetink account. Sign only if that wallet is yours too. "
    "This moves no money."
)


def only_chain(context: Context, address: str) -> Chain | None:
    """That of a family which has just one, so that its wallets need not say where they are."""
    chain_id = registry.families()[family_of(address)].chain_id
    return context.chain_of(chain_id) if chain_id else None


@dataclass(frozen=True)
class Signing:
    address: str
    # The chain that the wallet is on.
    chain_id: int
    signature: bytes = b""


@dataclass(frozen=True)
class Joining:
    context: Context
    # The page's.
    origin: str
    request: ConnectRequest

    async def text_for_new(self, new: Signing) -> str:
        """It does not say whether the address is in an account, which is not for anyone to ask."""
        self.request.require_pending()
        require_checkable(family_of(new.address))
        require_wallet(self.context, new.address, self.request.name)
        if any(it.address == new.address for it in await self.context.linked_wallets()):
            message = f"{new.address} is in this account already."
            raise WetinkError("wallet_exists", message, "Switch your wallet to the one to add.")
        return self._text(new, NEW_WALLET.format(account=await self.context.require_owner()))

    async def text_for_approval(self, new: Signing, member: Signing) -> str:
        await self.context.accounts.check_joining(self.request.nonce, await self._new_signer(new))
        return await self._approval(new, member)

    async def join(self, new: Signing, member: Signing) -> None:
        signer = await self._new_signer(new)
        approver = await self._signer(member, await self._approval(new, member))
        await self.context.accounts.join(self.request.nonce, signer, approver)

    async def _new_signer(self, new: Signing) -> Signer:
        return await self._signer(new, await self.text_for_new(new))

    async def _approval(self, new: Signing, member: Signing) -> str:
        members = [it.address for it in await self.context.linked_wallets(registry.EVM)]
        if member.address not in members:
            message = f"{member.address} cannot approve this, since it is not in the account."
            raise WetinkError("wrong_wallet", message, f"Switch to {' or '.join(members)}.")
        return self._text(member, APPROVAL.format(new=new.address))

    async def _signer(self, signed: Signing, text: str) -> Signer:
        only = only_chain(self.context, signed.address)
        chain_id = only.id if only else signed.chain_id
        return await check_personal_signature(
            self.context, signed.address, chain_id, text, signed.signature
        )

    def _text(self, by: Signing, statement: str) -> str:
        only = only_chain(self.context, by.address)
        return siwe_message(
            origin=self.origin,
            address=by.address,
            statement=statement,
            path="/connect",
            chain=(only and only.network) or by.chain_id,
            nonce=self.request.nonce,
            issued_at=self.request.expires_at - NONCE_SECONDS,
            expires_at=self.request.expires_at,
            network=registry.families()[family_of(by.address)].title,
        )
