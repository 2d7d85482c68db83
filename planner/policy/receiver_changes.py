"""What a wallet signs to save or remove a receiver of its own."""

from typing import Literal

from planner.chains.evm.abi.typed_data import TypedData, fields
from planner.inputs.addresses import family_of
from planner.policy.receivers import SavedReceiver
from planner.registry import EVM, chain_key
from planner.text import moment
from planner.values import Frozen

Action = Literal["save", "remove"]

STRUCTS: dict[Action, str] = {"save": "SaveReceiver", "remove": "RemoveReceiver"}
SENTENCES: dict[Action, str] = {
    "save": "Trust this receiver for payments from this wallet. This moves no money.",
    "remove": "Stop trusting this receiver for payments from this wallet. This moves no money.",
}
# Words wherever they will do, since a wallet shows each field as it stands.
FIELDS = (
    "string action,string label,{} receiver,string chain,string takes,address wallet,"
    "string nonce,string expires"
)


class ReceiverChange(Frozen):
    action: Action
    # Its `wallet` is the one that must sign.
    receiver: SavedReceiver
    chain_name: str
    # The chain that the wallet is on when it signs.
    signing_chain_id: int
    nonce: str
    expires_at: int

    @property
    def wallet(self) -> str:
        assert self.receiver.wallet is not None
        return self.receiver.wallet

    @property
    def message(self) -> TypedData | str:
        """Text for a wallet outside the EVM, which has no typed data."""
        said, struct = self._said, STRUCTS[self.action]
        if family_of(self.wallet) != EVM:
            lines = (f"{name.capitalize()}: {value}" for name, value in said.items())
            return "\n".join(["Wetink", *lines])
        kind = "address" if family_of(self.receiver.address) == EVM else "string"
        return TypedData(
            domain={"name": "Wetink", "version": "1", "chainId": self.signing_chain_id},
            structs={struct: fields(FIELDS.format(kind))},
            primary=struct,
            message=dict(said),
        )

    @property
    def _said(self) -> dict[str, str]:
        receiver, token = self.receiver, self.receiver.token
        # Any token can give itself any symbol.
        at = f" ({token.address})" if token and not token.is_native else ""
        return {
            "action": SENTENCES[self.action],
            "label": receiver.label,
            "receiver": receiver.address,
            "chain": f"{self.chain_name} ({chain_key(receiver.chain_id)})",
            "takes": receiver.terms + at,
            "wallet": self.wallet,
            "nonce": self.nonce,
            "expires": moment(self.expires_at),
        }
