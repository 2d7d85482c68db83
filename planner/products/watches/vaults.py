"""Watches on vaults and pegs: what they may be asked, and checking a chain's together."""

import secrets
from collections.abc import Collection, Mapping, Sequence

from planner.config.catalog import Chain
from planner.config.lookup import parse_listed
from planner.context import Context
from planner.core.watch import Terms, Watch
from planner.errors import WetinkError
from planner.products.watches.interface import Asked, Verdict
from planner.products.watches.vault_facts import YieldCache, read_facts
from planner.products.watches.vault_rules import RULES, judge_peg, judge_vaults

PEG = "peg_falls"
# What each condition says, and its level's meaning, least, most and default.
WORDS: dict[str, tuple[str, tuple[str, ...]]] = {
    "apy_below": ("the APY of {what} is under {level}%", ("an APY in percent", "0", "1000")),
    "better_vault": (
        "a vault of the same asset beats the APY of {what} by a margin of {level}",
        ("the margin in points of APY", "0.05", "1000", "1"),
    ),
    "vault_paused": ("{what} is paused or closed", ()),
    "vault_illiquid": (
        "less than {level}% of your holding could leave {what}",
        ("a percentage of the holding", "1", "100", "100"),
    ),
    "price_falls": (
        "the share price of {what} falls by {level}%",
        ("the fall in percent", "0.01", "100", "0.5"),
    ),
    # A feed hides a smaller move until its heartbeat.
    PEG: ("{what} is worth under ${level}", ("a price in dollars", "0.01", "0.995", "0.99")),
}


class VaultConditions:
    name = "vaults"
    conditions: Collection[str] = tuple(WORDS)
    seconds = 5 * 60

    def __init__(self, context: Context) -> None:
        self._context = context
        self._yields: YieldCache = {}
        self._reader = secrets.token_hex(8)

    async def terms(self, asked: Asked) -> Terms:
        sentence, scale = WORDS[asked.condition]
        asked.takes("chain", "target", *(["level"] if scale else []))
        chain, level = asked.on_chain(self._context), asked.number(*scale) if scale else None
        target, what = (_stablecoin if asked.condition == PEG else _vault)(chain, asked.target)
        words = sentence.format(what=f"{what} on {chain.name}", level=level)
        return Terms(
            condition=asked.condition,
            chain_id=chain.id,
            target=target,
            level=level,
            words=f"when {words}",
            fills=("from_vault", "to_vault") if asked.condition == "better_vault" else (),
        )

    async def check(self, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
        def owners(*conditions: str) -> list[str]:
            return sorted({it.owner for it in watches if it.terms.condition in conditions})

        # Another process may have seen a newer yield, and ours would undo what it made of that.
        if await self._context.key_values.get("watch_reader") != self._reader:
            self._yields = {}
            await self._context.key_values.set("watch_reader", self._reader)
        facts = await read_facts(
            self._context,
            watches[0].terms.chain_id or 0,
            owners(*RULES),
            self._yields,
            liquidity_for=owners("vault_illiquid"),
            with_yields=bool(owners("apy_below", "better_vault")),
        )
        return {
            each.id: (judge_peg if each.terms.condition == PEG else judge_vaults)(each, facts)
            for each in watches
        }

    async def aclose(self) -> None:
        pass


def _vault(chain: Chain, typed: str | None) -> tuple[str | None, str]:
    """Only a listed one, since any other names itself, and its name would go out in a notice."""
    if typed is None:
        return None, "any vault that you hold"
    if listed := chain.vault(parse_listed(typed, "vault", chain.vaults, chain)):
        return listed.address, listed.symbol
    message = f"That vault is not listed on {chain.name}, and only a listed one can be watched."
    raise WetinkError("unknown_vault", message, "The user can add it with `wetink vaults add`.")


def _stablecoin(chain: Chain, typed: str | None) -> tuple[str | None, str]:
    priced = [
        it for it in chain.tokens if it.peg == "usd" and (it.usd_feed or it.usdc == "bridged")
    ]
    listed = chain.token(parse_listed(typed, "token", chain.tokens, chain)) if typed else None
    if listed is None or listed not in priced:
        message = f"The target must be a stablecoin that has a price feed on {chain.name}."
        hint = f"Choose from: {', '.join(each.symbol for each in priced) or 'none'}."
        raise WetinkError("unknown_token", message, hint)
    return listed.address, listed.symbol
