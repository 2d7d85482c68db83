"""What a wallet signs to save or remove a receiver of its own."""

from typing import Literal

from planner.chains.evm.abi.typed_data import TypedData, fields
from planner.policy.receivers import SavedReceiver
from planner.text import moment
from planner.values import Frozen

Action = Literal["save", "remove"]

STRUCTS: dict[Action, str] = {"save": "SaveReceiver", "remove": "RemoveReceiver"}
SENTENCES: dict[Action, str] = {
    "save": "Trust this receiver for payments from this wallet. This moves no money.",
    "remove": "Stop trusting this receiver for payments from this wallet. This moves no money.",
}
# Words wherever they will do, since a wallet shows each field as it stands.
FIELDS = fields(
    "string action,string label,address receiver,string chain,string takes,address wallet,"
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
    def message(self) -> TypedData:
        receiver, struct = self.receiver, STRUCTS[self.action]
        token = receiver.token
        # Any token can give itself any symbol.
        at = f" ({token.address})" if token and not token.is_native else ""
        return TypedData(
            domain={"name": "Wetink", "version": "1", "chainId": self.signing_chain_id},
            structs={struct: FIELDS},
            primary=struct,
            message={
                "action": SENTENCES[self.action],
                "label": receiver.label,
                "receiver": receiver.address,
                "chain": f"{self.chain_name} ({receiver.chain_id})",
                "takes": receiver.terms + at,
                "wallet": self.wallet,
                "nonce": self.nonce,
                "expires": moment(self.expires_at),
            },
        )
