"""EIP-712: what a wallet is asked to sign, and the digest that its signature covers."""

from collections.abc import Mapping, Sequence
from typing import Any

from eth_abi import abi
from eth_utils.crypto import keccak
from pydantic import JsonValue, field_validator

from planner.chains.evm.abi.codec import to_bytes
from planner.values import Frozen

Fields = tuple[tuple[str, str], ...]
DOMAIN_FIELDS = {
    "name": "string",
    "version": "string",
    "chainId": "uint256",
    "verifyingContract": "address",
    "salt": "bytes32",
}


def fields(declaration: str) -> Fields:
    """From "uint256 salt,address maker" to each field's type and name."""
    pairs = (each.split() for each in declaration.split(","))
    return tuple((kind, name) for kind, name in pairs)


class TypedData(Frozen):
    """A large number in `message` is a decimal string, which a browser will not round."""

    domain: dict[str, JsonValue]
    structs: dict[str, Fields]
    primary: str
    message: dict[str, JsonValue]

    @field_validator("domain")
    @classmethod
    def _only_known_keys(cls, domain: dict[str, JsonValue]) -> dict[str, JsonValue]:
        """Any other would be shown to the person, and left out of what they sign."""
        if unknown := domain.keys() - DOMAIN_FIELDS.keys():
            raise ValueError(f"an EIP-712 domain has no {', '.join(sorted(unknown))}")
        return domain

    def as_json(self) -> dict[str, Any]:
        """The form that `eth_signTypedData_v4` takes."""
        types = {
            struct: [{"name": name, "type": kind} for kind, name in declared]
            for struct, declared in self._types.items()
        }
        return {
            "types": types,
            "primaryType": self.primary,
            "domain": self.domain,
            "message": self.message,
        }

    @property
    def domain_separator(self) -> bytes:
        return self.struct_hash("EIP712Domain", self.domain)

    @property
    def digest(self) -> bytes:
        signed = self.struct_hash(self.primary, self.message)
        return keccak(b"\x19\x01" + self.domain_separator + signed)

    def struct_hash(self, struct: str, values: Mapping[str, Any]) -> bytes:
        words = (self._word(kind, values[name]) for kind, name in self._types[struct])
        return keccak(keccak(text=self.type_string(struct)) + b"".join(words))

    def type_string(self, struct: str) -> str:
        return "".join(
            f"{each}({','.join(' '.join(field) for field in self._types[each])})"
            for each in (struct, *sorted(self._nested(struct)))
        )

    @property
    def _types(self) -> dict[str, Fields]:
        domain = tuple((kind, name) for name, kind in DOMAIN_FIELDS.items() if name in self.domain)
        return {"EIP712Domain": domain, **self.structs}

    def _nested(self, struct: str) -> set[str]:
        """The other structs that it refers to, however deeply. One may refer to itself."""
        found = [struct]
        for each in found:
            kinds = {kind.partition("[")[0] for kind, _ in self._types[each]}
            found.extend((kinds & self.structs.keys()).difference(found))
        return set(found[1:])

    def _word(self, kind: str, value: Any) -> bytes:
        if kind.endswith("]"):
            items: Sequence[Any] = value
            return keccak(b"".join(self._word(kind.rpartition("[")[0], item) for item in items))
        if kind in self.structs:
            return self.struct_hash(kind, value)
        if kind == "string":
            return keccak(text=value)
        if kind.startswith("bytes"):
            return (
                keccak(to_bytes(value))
                if kind == "bytes"
                else abi.encode([kind], [to_bytes(value)])
            )
        return abi.encode([kind], [int(value) if kind.startswith(("uint", "int")) else value])
