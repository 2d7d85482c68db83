"""The vault standard."""

from planner.chains.evm.abi.codec import Function, topic

ASSET = Function("asset()", "address")
TOTAL_ASSETS = Function("totalAssets()")
TO_ASSETS = Function("convertToAssets(uint256)")
TO_SHARES = Function("convertToShares(uint256)")
MAX_DEPOSIT = Function("maxDeposit(address)")
MAX_WITHDRAW = Function("maxWithdraw(address)")
PREVIEW_DEPOSIT = Function("previewDeposit(uint256)")
PREVIEW_REDEEM = Function("previewRedeem(uint256)")
PREVIEW_WITHDRAW = Function("previewWithdraw(uint256)")

DEPOSIT = Function("deposit(uint256,address)")
REDEEM = Function("redeem(uint256,address,address)")
WITHDRAW = Function("withdraw(uint256,address,address)")

DEPOSIT_TOPIC = topic("Deposit(address,address,uint256,uint256)")
WITHDRAW_TOPIC = topic("Withdraw(address,address,address,uint256,uint256)")
