"""The token standard."""

from planner.chains.evm.abi.codec import Function, topic

APPROVE = Function("approve(address,uint256)")
TRANSFER = Function("transfer(address,uint256)")
ALLOWANCE = Function("allowance(address,address)")
BALANCE_OF = Function("balanceOf(address)")
DECIMALS = Function("decimals()", "uint8")
SYMBOL = Function("symbol()", "string")
# USDC's own.
IS_BLACKLISTED = Function("isBlacklisted(address)", "bool")
MINTER_ALLOWANCE = Function("minterAllowance(address)")

TRANSFER_TOPIC = topic("Transfer(address,address,uint256)")
APPROVAL_TOPIC = topic("Approval(address,address,uint256)")
